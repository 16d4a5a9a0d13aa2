from importlib import import_module

import pytest

import irlens


def test_every_public_name_is_there():
    assert all(callable(getattr(irlens, name)) for name in irlens.__all__)
    assert not hasattr(irlens, "nothing")


def test_a_text_is_checked_as_it_is_edited():
    document = irlens.parse("define i8 @f() {\n  ret i8 %x\n}\n", "llvm")
    (finding,) = irlens.check(document)
    document.edit(irlens.Edit(*finding.span, "0"))
    assert (finding.code, irlens.check(document)) == ("undefined-name", [])


def test_wrong_names_say_which_are_right():
    with pytest.raises(ValueError, match="'llzk' or 'llvm'"):
        irlens.parse("", "c")
    with pytest.raises(ValueError, match="sroa"):
        irlens.run_pass(irlens.parse("", "llvm"), "sora")


@pytest.mark.parametrize(("old", "new"), [("words", "pretty"), ("reading", "parser")])
def test_released_import_paths(old, new):
    assert import_module(f"irlens.scev.{old}") is import_module(f"irlens.scev.{new}")
