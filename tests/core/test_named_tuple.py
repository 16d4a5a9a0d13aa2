"""Our `NamedTuple` behaves as the standard one does."""

import copy
import pickle
import typing

import pytest

from irlens.adt.named_tuple import NamedTuple


class Ours(NamedTuple):
    """A docstring."""

    name: str
    count: int = 1
    note: str | None = None

    @property
    def doubled(self):
        return 2 * self.count


class Standard(typing.NamedTuple):
    name: str
    count: int = 1
    note: str | None = None


@pytest.mark.parametrize(
    ("given", "named"),
    [(["a"], {}), (["a", 2, "b"], {}), (["a"], {"note": "b"}), ([], {"count": 3, "name": "a"})],
)
def test_it_holds_what_the_standard_one_holds(given, named):
    ours, standard = Ours(*given, **named), Standard(*given, **named)
    assert ours == standard
    assert hash(ours) == hash(standard)
    assert (ours.name, ours.count, ours.note) == standard
    assert ours._asdict() == standard._asdict()
    assert repr(ours) == repr(standard).replace("Standard", "Ours")
    assert ours._replace(count=7) == standard._replace(count=7)
    for same in (pickle.loads(pickle.dumps(ours)), copy.deepcopy(ours), Ours._make(ours)):
        assert (type(same), same) == (Ours, ours)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ([], {}),
        (["a", 2, "b", 3], {}),
        (["a"], {"name": "b"}),
        (["a"], {"size": 1}),
        (["a", 2, "b"], {"x": 1}),
    ],
)
def test_arguments_that_do_not_fit_are_refused(given, named):
    with pytest.raises(TypeError, match="Ours"):
        Ours(*given, **named)


def test_fields_can_be_neither_set_nor_added():
    for name in ("count", "size"):
        with pytest.raises(AttributeError):
            setattr(Ours("a"), name, 2)
    with pytest.raises(TypeError):
        Ours("a")._replace(size=2)


def test_the_class_keeps_its_body_and_can_be_matched():
    assert (Ours._fields, Ours._field_defaults) == (Standard._fields, Standard._field_defaults)
    assert (Ours.__doc__, Ours("a", 2).doubled) == ("A docstring.", 4)
    match Ours("a", 2):
        case Ours(name, count):
            matched = name, count
    assert matched == ("a", 2)
