"""The code actions and lenses of pod-to-scalar and array-to-scalar."""

import pytest

from irlens.passes.registry import DeclinedError, find_pass
from irlens.passes.runner import run_verified
from irlens.syntax.text import apply_edits
from irlens.workspace.workspace import Workspace
from support.scalarizing import actions_at, after_action, module_text, valid_document

CIRCUIT = """
    struct.def @S {
      struct.member @m : !P
      function.def @compute(%in: !P, %a: !F) -> !struct.type<@S> {
        %self = struct.new : <@S>
        %local = pod.new {@x = %a, @y = %a} : !P
        %x = pod.read %local[@x] : !P, !F
        %other = pod.new {@x = %x} : !P
        pod.write %other[@y] = %a : !P, !F
        struct.writem %self[@m] = %other : <@S>, !P
        function.return %self : !struct.type<@S>
      }
      function.def @constrain(%self: !struct.type<@S>, %in: !P, %a: !F) {
        %m = struct.readm %self[@m] : <@S>, !P
        constrain.eq %m, %in : !P
        function.return
      }
    }
    function.def @f(%p: !P, %a: !F) attributes {function.allow_witness} {
      %s = function.call @S::@compute(%p, %a) : (!P, !F) -> !struct.type<@S>
      function.return
    }
"""
MODULE = "Scalarize all pods in the module"
SIGNATURE = "Scalarize the pods in the signature of @{}, and its callers"


def at(text):
    return CIRCUIT.replace(text, "<|>" + text, 1)


def test_one_pod_from_any_of_its_uses():
    after = after_action(at("%local[@x]"), "Scalarize pod %local")
    assert "%local" not in after and "%other = pod.new {@x = %a} : !P" in after


def test_one_pod_is_rebuilt_for_a_member_that_stays():
    after = after_action(at("%other ="), "Scalarize pod %other")
    assert "%other = pod.new {@x = %x, @y = %a} : !P\n    struct.writem" in after and "%local = " in after


def test_member_with_its_reads_and_writes():
    after = after_action(at("@m :"), "Scalarize pod member @m")
    assert "struct.writem %self[@m_y] = %a" in after and "constrain.eq %m_x, %in_x" in after
    assert "%local = pod.new" in after and "%in: !P" in after


def test_signature_with_its_twin_and_callers():
    after = after_action(at("@compute("), SIGNATURE.format("compute"))
    assert after.count("%in_x: !F, %in_y: !F") == 2 and "@S::@compute(%p_x, %p_y, %a)" in after
    assert "struct.member @m : !P" in after and "@f(%p: !P" in after


def test_module():
    assert "pod." not in after_action(at("%local ="), MODULE)


def test_nothing_is_offered_away_from_pods():
    assert not actions_at(at("struct.new"))[1]


def test_disabled_with_the_reason():
    _, actions = actions_at(at("%p, %a)"))
    assert "argument of a signature that is not split" in actions["Scalarize pod %p"].disabled_reason
    _, actions = actions_at(at("%local =").replace("{@x = %x}", "{@x = %missing}"))
    assert actions["Scalarize pod %local"].disabled_reason == "@S::compute has an error on line 14"
    assert actions[MODULE].disabled_reason == "the module has an error on line 14"


def test_one_pod_beside_a_broken_function():
    after = after_action(at("%local =").replace("(%p, %a)", "(%missing, %a"), "Scalarize pod %local")
    assert "%local" not in after and "(%missing, %a :" in after


def test_disabled_if_an_array_of_pods_would_have_to_be_rebuilt():
    _, actions = actions_at("""
        function.def private @g(!Ps)
        function.def <|>@f(%ps: !Ps) {
          function.call @g(%ps) : (!Ps) -> ()
          function.return
        }
    """)
    assert "cannot be rebuilt" in actions[SIGNATURE.format("f")].disabled_reason
    assert actions[MODULE].disabled_reason is None


def test_one_array():
    before = """
        function.def @f(%a: !F, %b: !F) -> !F {
          %c1 = arith.constant 1 : index
          <|>%row = array.new %a, %b : !A
          %e = array.read %row[%c1] : !A, !F
          function.return %e : !F
        }
    """
    assert "function.return %b : !F" in after_action(before, "Scalarize array %row", "array-to-scalar")


def test_lens_counts_local_pods():
    document = valid_document(CIRCUIT)
    compute, constrain, _ = (find_pass("pod-to-scalar").lens(document, f) for f in document.module.functions)
    assert compute.title == "2 pods can be scalarized" and constrain is None
    assert b"%local" not in run_verified(document, compute.rewrite).document.source.data


LIBRARY = module_text("function.def @swap(%p: !P) -> !P {\n  function.return %p : !P\n}")
USER = module_text("""
    include.from "lib.llzk" as @lib
    function.def @f(%a: !F) -> !F {
      %p = pod.new {@x = %a, @y = %a} : !P
      %q = function.call @lib::@swap(%p) : (!P) -> !P
      %x = pod.read %q[@x] : !P, !F
      function.return %x : !F
    }
""")


def signature_action(folder, user, opened="lib.llzk"):
    (folder / "lib.llzk").write_text(LIBRARY)
    (folder / "user.llzk").write_text(user)
    workspace = Workspace()
    workspace.roots = [folder]
    document = workspace.load(folder / opened)
    offered = find_pass("pod-to-scalar").actions(document, document.source.data.index(b"@swap"))
    return document, next(action for action in offered if action.title == SIGNATURE.format("swap"))


def test_files_that_include_a_definition_change_with_it(tmp_path):
    document, action = signature_action(tmp_path, USER)
    rewrite, library = run_verified(document, action.rewrite)
    user = apply_edits(USER.encode(), rewrite.other_files[tmp_path / "user.llzk"])
    assert b"@swap(%p_x: !F, %p_y: !F) -> (!F, !F)" in library.source.data
    assert b"%q_x, %q_y = function.call @lib::@swap(%a, %a)" in user


def test_declined_if_such_a_file_has_errors(tmp_path):
    document, action = signature_action(tmp_path, USER.replace("%x :", "%missing :"))
    with pytest.raises(DeclinedError, match=r"user\.llzk, which must change along with it, has errors"):
        run_verified(document, action.rewrite)


def test_included_definition_is_not_changed_from_its_user(tmp_path):
    _, action = signature_action(tmp_path, USER, opened="user.llzk")
    assert action.disabled_reason == "it is defined in an included file"
