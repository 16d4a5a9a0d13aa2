"""The parts of the zone algorithm that no hover shows whole."""

import islpy as isl
import pytest

from irlens.poly import ArrayKind, scop_of
from irlens.poly.analysis.array_dataflow import maps_of, united
from irlens.poly.construction.scalar_accesses import ValueKind
from support.fixtures import document_of
from support.small_loops import llvm_loop

CARRYING = llvm_loop(
    """
    %loaded = load i64, ptr %back
    %sum = add i64 %carried, %loaded
    store i64 %sum, ptr %at
    store i64 %same, ptr %B
    """,
    before="%first = load i64, ptr %A",
    arguments="ptr noalias %A, ptr noalias %B",
).replace(
    "  %at =",
    "  %carried = phi i64 [ %first, %entry ], [ %sum, %loop ]\n"
    "  %same = phi i64 [ %first, %entry ], [ %kept, %loop ]\n"
    "  %kept = phi i64 [ %x, %entry ], [ %same, %loop ]\n  %at =",
)


class Model:
    def __init__(self, text):
        (self.function, *_) = document_of(text, "llvm").module.functions
        self.scop = scop_of(self.function)
        self.zones, self.values = self.scop.zones, self.scop.zones.values
        self.named = {v.name: v for op in self.function.walk() for v in op.results}
        self.named |= {argument.name: argument for argument in self.function.arguments}
        self.entry, self.body = self.scop.statements[:2]

    def told(self, relation):
        """For each value in the range, its part of the relation without that name."""
        meanings, out = self.values.meanings, isl.dim_type.out
        return {meanings[m.get_tuple_name(out)].value.name: m.reset_tuple_id(out) for m in maps_of(relation)}


def is_same(relation, text):
    return relation.is_equal(isl.Map(f"[n] -> {{ {text} }}"))


@pytest.fixture(scope="module")
def model():
    return Model(CARRYING)


def test_a_phis_incoming_value_by_instance(model):
    incoming = model.told(model.values.incoming(model.named["%carried"]))
    assert incoming.keys() == {"%first", "%sum"}
    assert is_same(incoming["%first"], "S1[0] -> [] : n > 1")
    assert is_same(incoming["%sum"], "S1[i] -> [i - 1] : 0 < i < n - 1")


@pytest.mark.parametrize(("phi", "seen"), [("%carried", {"%first", "%sum"}), ("%same", {"%same"})])
def test_normalising_leaves_out_recursive_phis(model, phi, seen):
    instances = united([model.values.of(model.named[phi], model.body)])
    assert model.told(model.values.normalized(instances)).keys() == seen


def test_kinds_of_value_in_a_nest(model):
    nest = scop_of(model.function, model.body.loops[0])
    one = model.named["%next"].owner.operands[1]
    values = [one, *(model.named[name] for name in ("%first", "%next", "%sum"))]
    assert [nest.scalars.kind(value, nest.statements[0]) for value in values] == [
        ValueKind.CONSTANT,
        ValueKind.READ_ONLY,
        ValueKind.SYNTHESIZABLE,
        ValueKind.DEFINED,
    ]


def test_a_definition_reaches_the_instances_after_it(model):
    assert is_same(
        model.values.definition_to_target(model.entry, model.body), "S0[] -> S1[i] : 0 <= i < n - 1"
    )


def test_a_phi_is_an_array_with_sources(model):
    accesses = model.scop.scalars.accesses[model.body]
    read = next(a for a in accesses if a.array.kind is ArrayKind.PHI and a.array.label == "%carried")
    from_entry, from_loop = model.zones.sources(read)
    assert is_same(from_entry.instances, "S1[0] -> S0[] : n > 1")
    assert is_same(from_loop.instances, "S1[i] -> S1[i - 1] : 0 < i < n - 1")


@pytest.mark.parametrize(
    ("from_writes", "from_loads", "held"),
    [
        (True, False, {"%sum"}),
        (False, True, {"%first", "%loaded"}),
        (True, True, {"%sum", "%first", "%loaded"}),
    ],
)
def test_known_content_from_writes_from_loads_or_both(model, from_writes, from_loads, held):
    assert model.told(model.zones.known_content(model.scop.arrays[0], from_writes, from_loads)).keys() == held


def test_elements_with_accesses_of_mixed_width_are_not_fit():
    model = Model(
        llvm_loop("store i64 %x, ptr %at", after="%low = load i32, ptr %A\nstore i32 0, ptr %A", start=0)
    )
    fit = model.zones.fit_elements(model.scop.arrays[0]).intersect_params(isl.Set("[n] -> { : n = 3 }"))
    assert fit.is_disjoint(isl.Set("{ A0[0, 0] }"))
    assert isl.Set("[n] -> { A0[1, 0] : n = 3 }").is_subset(fit)


def test_a_may_write_leaves_nothing_known():
    model = Model(
        llvm_loop(
            "call void @take(ptr %A)\nstore i64 %x, ptr %at\ncall void @take(ptr %A)\n%v = load i64, ptr %at"
        )
    )
    (read,) = model.scop.accesses_of(model.named["%v"].owner)
    assert model.told(model.zones.known_at(read)).keys() == {"%v"}
