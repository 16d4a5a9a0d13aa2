"""The parser of metadata."""

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.core import Constant
from irlens.llvm.metadata import TUPLE, MDNode, Metadata, Reference
from irlens.llvm.parser.constants import ConstantParser
from irlens.llvm.parser.lexer import canonical, is_hole, is_string


class Attachment(NamedTuple):
    kind: str
    """As `dbg`."""
    node: Metadata
    at: int
    """The token of its kind."""


class MetadataParser(ConstantParser):
    specialised_nodes: tuple[tuple[int, MDNode], ...] = ()
    """All that were read, each with its first token."""
    attached: tuple[Attachment, ...] = ()

    def wrapped_value(self) -> Constant | None:
        """A typed value that serves as metadata."""
        return self.typed_constant()[1]

    def at_attachment(self) -> bool:
        return len(self.token) > 1 and self.token[0] == "!" and not is_hole(self.token)

    def attachment(self) -> Attachment:
        at, kind = self.at, self.advance()[1:]
        if self.token[:1] != "!" and self.token != "distinct":
            raise self.expected("metadata")
        self.attached += (Attachment(kind, self.metadata(), at),)
        return self.attached[-1]

    def metadata(self) -> Metadata:
        if self.token[:1] == "!" and is_hole(self.token):
            return Reference(canonical(self.advance()))
        self.descend()
        found = self._written_out(self.take("distinct"))
        self.depth -= 1
        return found

    def _written_out(self, is_distinct: bool) -> Metadata:
        if self.token[:1] != "!":
            return self.wrapped_value()
        if self.take("!"):
            if is_string(self.token):
                return self.advance()[1:-1]
            return MDNode(TUPLE, is_distinct, self.list_of("{", "}", self.metadata_or_null))
        # Imported late, since most files have no debug information.
        from irlens.llvm.parser.debug_info import specialised_node

        first, node = self.at, specialised_node(self, is_distinct)
        self.specialised_nodes += ((first, node),)
        return node

    def metadata_or_null(self) -> Metadata:
        return None if self.take("null") else self.metadata()
