"""Reading attributes, which completes what instructions and entities have in common."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from irlens.llvm.constants import IntConstant
from irlens.llvm.parser.constants import CONSTANT_WORDS, ConstantReader
from irlens.llvm.parser.lexer import canonical, is_hole, is_number, is_string, is_word
from irlens.llvm.parser.types import is_type_word
from irlens.llvm.types import VOID, IntType, LLVMType, PointerType, scalar_of

Attributes = Mapping[str, Any]
"""By name; a string attribute's name keeps its quotes. Most hold True. `byval` and its like hold a type,
`align` and `addrspace` a number, `range` its type and bounds, and any other the tokens in its parentheses."""

_TYPED = frozenset({"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"})
_WITH_STRING = frozenset({"section", "partition", "gc", "code_model"})
_WITH_CONSTANT = frozenset({"prefix", "prologue", "personality"})
_NO_ATTRIBUTES = CONSTANT_WORDS | {"to", "unwind", "global", "constant", "alias", "ifunc"}
_FOR_POINTERS = _TYPED | {
    *("align", "captures", "dereferenceable", "dereferenceable_or_null", "nest", "noalias", "nocapture"),
    *("nonnull", "readnone", "readonly", "swifterror", "writable", "writeonly"),
}
_FOR_INTEGERS = frozenset({"signext", "zeroext", "range"})

# An unknown word at the start of a line is more likely a misspelt instruction than a new attribute.
_MAY_START_LINE = {
    *_WITH_STRING,
    *_WITH_CONSTANT,
    *_FOR_POINTERS,
    *_FOR_INTEGERS,
    *(
        "addrspace",
        "alignstack",
        "alwaysinline",
        "argmemonly",
        "builtin",
        "cold",
        "comdat",
        "convergent",
        "hot",
    ),
    *("inlinehint", "inreg", "local_unnamed_addr", "memory", "minsize", "mustprogress", "naked", "optnone"),
    *("optsize", "returns_twice", "speculatable", "ssp", "strictfp", "unnamed_addr", "uwtable", "willreturn"),
}


@lru_cache(maxsize=4096)
def _is_attribute_word(token: str) -> bool:
    return is_word(token) and token not in _NO_ATTRIBUTES and not is_type_word(token)


class Reader(ConstantReader):
    def attributes(self, may_end_here: bool = False) -> dict[str, Any]:
        """Any word is taken, so that a newer LLVM's attributes, linkages and conventions do no harm."""
        found: dict[str, Any] = {}
        while token := self.token:
            if token[0] == "#" and is_number(token[1:]):
                found.update(self.symbols.attribute_group(canonical(self.advance())))
            elif is_string(token):
                self.advance()
                found[token] = self.string()[1:-1] if self.take("=") else True
            elif _is_attribute_word(token) and not (may_end_here and self._is_stray(token)):
                found[token] = self._attribute(token)
            else:
                break
        return found

    def _is_stray(self, word: str) -> bool:
        return word not in _MAY_START_LINE and not word.startswith("no") and self.starts_line()

    def _attribute(self, name: str) -> Any:
        if name == "addrspace":
            return self.address_space()
        if name == "align":
            return self.alignment()
        self.advance()
        if name in _WITH_STRING:
            return self.string()
        if name in _WITH_CONSTANT:
            return self.typed_constant()[1].name
        if name == "cc" or self.take("="):
            return self.number()
        if self.token != "(":
            self.unknown_word_at = self.at - 1
            return True
        if name in _TYPED:
            self.expect("(")
            type = self.type()
            self.expect(")")
            return type
        return self._range() if name == "range" else tuple(self.pass_brackets())

    def _range(self) -> tuple[LLVMType, int, int]:
        self.expect("(")
        first = self.at
        type, low = self.typed_constant()
        self.expect(",")
        high = self.constant(type)
        if not (isinstance(low, IntConstant) and isinstance(high, IntConstant)):
            raise self.error("type-mismatch", "the bounds of a range are integers", first)
        self.expect(")")
        return type, low.value, high.value

    def alignment(self) -> int:
        self.expect("align")
        is_bracketed = self.take("(")
        if not is_bracketed:
            self.take("=")
        first, alignment = self.at, self.number("an alignment")
        is_legal = 0 < alignment <= 1 << 32 and not alignment & (alignment - 1)
        self.require(is_legal, "an alignment is a power of two, up to 2^32", first, "invalid-op")
        if is_bracketed:
            self.expect(")")
        return alignment

    def check_attributes(self, attributes: Attributes, type: LLVMType, first: int) -> None:
        """Those of a parameter or a result must suit its type."""
        scalar = scalar_of(type)
        for name, argument in attributes.items():
            if (
                (name in _FOR_POINTERS and not isinstance(scalar, PointerType))
                or (name in _FOR_INTEGERS and not isinstance(scalar, IntType))
                or (name == "range" and argument is not True and argument[0] is not scalar)
                or (name == "noundef" and type is VOID)
            ):
                raise self.error("type-mismatch", f"the attribute `{name}` does not apply to {type}", first)

    def at_attachment(self) -> bool:
        return len(self.token) > 1 and self.token[0] == "!" and not is_hole(self.token)

    def attachment(self) -> tuple[str, str]:
        """Its kind, as `dbg`, and the first token of its node."""
        kind, node = self.advance()[1:], self.token
        self.metadata_node()
        return kind, node
