import pytest

from irlens.flow.arithmetic import evaluate
from irlens.ir.semantics import Domain, DomainKind, Operator

BYTE = Domain.integer(8)
F97 = Domain(DomainKind.FIELD, 7, 97)
OPEN = Domain(DomainKind.FIELD, 31, None)


@pytest.mark.parametrize(
    ("operator", "operands", "domain", "result"),
    [
        ("ADD", [200, 100], BYTE, 44),
        ("SDIV", [249, 2], BYTE, 253),
        ("FLOOR_SDIV", [249, 2], BYTE, 252),
        ("ASHR", [128, 7], BYTE, 255),
        ("SHL", [1, 8], BYTE, None),
        ("UDIV", [1, 0], BYTE, None),
        ("SREM", [90, 2], F97, 96),
        ("SLT", [49, 48], F97, 1),
        ("FIELD_DIV", [1, 2], F97, 49),
        ("FIELD_INV", [0], F97, None),
        ("SHL", [1, 7], F97, 31),
        ("LSHR", [96, 90], F97, 0),
        ("ADD", [2, 3], OPEN, 5),
        ("SUB", [2, 3], OPEN, None),
    ],
)
def test_operators(operator, operands, domain, result):
    assert evaluate(Operator[operator], operands, domain, domain) == result
