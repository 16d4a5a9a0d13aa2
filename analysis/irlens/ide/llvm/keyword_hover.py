"""Hover on what the tables describe: attributes' arguments, intrinsics, `!DI` fields; and on floats."""

from collections.abc import Iterator, Sequence

from irlens.ide.cursor import Cursor
from irlens.ide.hover import Section
from irlens.ide.llvm.line_tokens import LineTokens, openers_around, tokens_at
from irlens.ide.markdown import bullets, code, code_block
from irlens.ide.tokens import list_items
from irlens.llvm.floats import decimal, value_of_bits
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import canonical
from irlens.llvm.tables.attributes import ARGUMENT_WORDS, ATTRIBUTES
from irlens.llvm.tables.debug_info import node_spec
from irlens.llvm.tables.intrinsics import DERIVED_TYPES, IntrinsicSpec, find_intrinsic, legend
from irlens.llvm.types import KEYWORD_TYPES


def describe(cursor: Cursor) -> str | None:
    line = tokens_at(cursor)
    if line is None or cursor.occurrence or not isinstance(cursor.module, LLVMModule):
        return None
    word = line.text()
    if word.startswith("@llvm."):
        spec = find_intrinsic(word.removeprefix("@llvm."))
        return spec and intrinsic_manual(spec)
    if word[0] == "#":
        group = cursor.module.scope.attribute_group(canonical(word))
        return bullets(f"{code(name)}: {ATTRIBUTES[name].summary}" for name in group if name in ATTRIBUTES)
    type = next((token for token in reversed(line.texts[: line.at]) if token in KEYWORD_TYPES), "double")
    if (value := value_of_bits(word, type)) is not None:
        return f"{code(word)} is {code(decimal(value, type))}"
    return _field(line) or _attribute(line)


def intrinsic_manual(spec: IntrinsicSpec) -> str:
    signature = spec.signatures[0]
    notes = [legend(signature).removeprefix(", ")] if legend(signature) else []
    notes += (
        f"{code(f'{name}(V)')} is {words} V"
        for name, words in DERIVED_TYPES.items()
        if f"{name}(" in signature
    )
    written = code_block(signature.replace(" (", f" @llvm.{spec.name}(", 1))
    return "\n\n".join(filter(None, (spec.summary, written, "; ".join(notes))))


def _field(line: LineTokens) -> str | None:
    for opener in openers_around(line.texts, line.at)[:1] if line.text(1) == ":" else ():
        spec = node_spec(line.texts[opener - 1])
        if field := spec and spec.fields.get(line.text()):
            return f"{code(field.name)}: {field.summary}"
    return None


def _attribute(line: LineTokens) -> str | None:
    """The one whose name or arguments are under the cursor. The glossary says what it is in general."""
    for opener in (line.at + 1, *openers_around(line.texts, line.at)):
        name = line.texts[opener - 1]
        if line.texts[opener : opener + 1] == ["("] and name in (*ARGUMENT_WORDS, "initializes", "range"):
            items = [line.texts[item.start : item.stop] for item in list_items(line.texts, opener)[0]]
            return bullets(_spelled_out(name, items)) if all(items) else None
    return None


def _spelled_out(name: str, items: Sequence[list[str]]) -> Iterator[str]:
    def phrase(word: str) -> str:
        return ARGUMENT_WORDS[name].get(word) or code(word)

    if name == "memory":
        yield from (f"{phrase(item[0])} is {phrase(item[-1])}" for item in items if ":" in item)
        default = next((item[0] for item in items if ":" not in item), "none")
        yield f"{'all other' if any(':' in item for item in items) else 'all'} memory is {phrase(default)}"
    elif name == "captures":
        first_returned = next((at for at, item in enumerate(items) if ":" in item), len(items))
        kept, returned = (
            ", ".join(phrase(item[-1]) for item in part)
            for part in (items[:first_returned], items[first_returned:])
        )
        yield f"the callee may keep {kept or phrase('none')}"
        yield from [f"{phrase('ret')} it may pass on {returned}"] * bool(returned)
    elif name == "initializes":
        bounds = (item[1::2] for item in items if len(item) == 5)
        yield from (
            f"the bytes from {code(low)} up to but not including {code(high)}" for low, high in bounds
        )
    elif name == "range":
        yield f"at least {code(items[0][-1])} and below {code(items[-1][-1])}, wrapping around if need be"
    elif name == "nofpclass":
        yield from (f"not {phrase(word)}" for word in items[0])
    else:
        yield from (", ".join(phrase(word) for word in item if word[0].isalpha()) for item in items)


SECTION = Section(91, describe)
