"""LSP's symbol kinds, completion kinds and semantic token types for each kind of name."""

from lsprotocol.types import CompletionItemKind, SymbolKind

from irlens.adt.named_tuple import NamedTuple
from irlens.ide.symbols import Kind


class Kinds(NamedTuple):
    symbol: SymbolKind
    completion: CompletionItemKind
    token: str


KINDS = {
    Kind.MODULE: Kinds(SymbolKind.Module, CompletionItemKind.Module, "namespace"),
    Kind.TEMPLATE: Kinds(SymbolKind.Namespace, CompletionItemKind.Module, "class"),
    Kind.STRUCT: Kinds(SymbolKind.Class, CompletionItemKind.Class, "struct"),
    Kind.FUNCTION: Kinds(SymbolKind.Function, CompletionItemKind.Function, "function"),
    Kind.MEMBER: Kinds(SymbolKind.Field, CompletionItemKind.Field, "property"),
    Kind.RECORD: Kinds(SymbolKind.Property, CompletionItemKind.Property, "property"),
    Kind.PARAMETER: Kinds(SymbolKind.Constant, CompletionItemKind.Value, "typeParameter"),
    Kind.GLOBAL: Kinds(SymbolKind.Variable, CompletionItemKind.Variable, "variable"),
    Kind.TYPE: Kinds(SymbolKind.Interface, CompletionItemKind.Interface, "type"),
    Kind.ATTRIBUTE: Kinds(SymbolKind.Constant, CompletionItemKind.Reference, "macro"),
    Kind.METADATA: Kinds(SymbolKind.Constant, CompletionItemKind.Reference, "decorator"),
    Kind.ARGUMENT: Kinds(SymbolKind.Variable, CompletionItemKind.Variable, "parameter"),
    Kind.VALUE: Kinds(SymbolKind.Variable, CompletionItemKind.Variable, "variable"),
    Kind.BLOCK: Kinds(SymbolKind.Namespace, CompletionItemKind.Reference, "label"),
    Kind.OP: Kinds(SymbolKind.Function, CompletionItemKind.Keyword, "keyword"),
    Kind.PATTERN: Kinds(SymbolKind.String, CompletionItemKind.Text, "regexp"),
}
"""Only kinds from the protocol's first version, which every client knows."""

TOKEN_TYPES = list(dict.fromkeys(kinds.token for kinds in KINDS.values()))
