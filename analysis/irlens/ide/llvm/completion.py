"""Completion in LLVM IR: which words fit at the cursor, and the file's own globals, types and nodes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from irlens.ide.demangle import demangled
from irlens.ide.llvm import keyword_completion
from irlens.ide.markdown import shortened
from irlens.ide.symbols import Candidate, Kind, bare, matcher
from irlens.ide.tokens import CLOSERS, OPENERS, OpPrefix
from irlens.ir.core import Type
from irlens.llvm.module import LLVMModule
from irlens.llvm.parser.lexer import TokenStream
from irlens.llvm.top_level import Definition
from irlens.llvm.types import KEYWORD_TYPES

_KINDS = {"%": Kind.TYPE, "!": Kind.METADATA, "#": Kind.ATTRIBUTE, "$": Kind.ATTRIBUTE, "@": Kind.GLOBAL}
_TYPE_WORDS = tuple(dict.fromkeys(("ptr", "i32", "i64", "i8", "i1", "double", "float", *KEYWORD_TYPES)))
# The ops that write one type for all their operands.
_SAME_TYPE_OPS = {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or"}
_SAME_TYPE_OPS |= {"xor", "fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp", "phi"}


def kind_of(definition: Definition) -> Kind:
    return Kind.FUNCTION if definition.kind == "function" else _KINDS[definition.spelled[0]]


def detail_of(definition: Definition) -> str:
    """Its text without its name."""
    ahead, _, behind = definition.text[:1000].partition(definition.spelled)
    return " ".join((ahead + behind).split()).removeprefix("= ")


def fitting(before: OpPrefix) -> Callable[[Type], bool]:
    """A type fits if the operand's text has it. Attributes may follow it there."""
    operand = before.rest[0 if before.name in _SAME_TYPE_OPS else _start_of_operand(before.rest) :]
    written = f" {' '.join(operand)} "
    return lambda type: f" {' '.join(TokenStream(str(type)).tokens).strip()} " in written


def _start_of_operand(tokens: list[str]) -> int:
    depth = 0
    for at in reversed(range(len(tokens))):
        depth += (tokens[at] in CLOSERS) - (tokens[at] in OPENERS)
        if depth < 0 or (depth == 0 and tokens[at] == ","):
            return at + 1
    return 0


def _wants_value(before: OpPrefix) -> bool:
    last = before.last
    is_after_type = last in (*_TYPE_WORDS, "]", "}", ">", "*") or (last[:1] == "i" and last[1:].isdigit())
    return is_after_type or (before.name in _SAME_TYPE_OPS and last == ("[" if before.name == "phi" else ","))


def candidates(module: LLVMModule, before: OpPrefix, word: str) -> Iterable[Candidate]:
    if word[:1] in _KINDS:
        is_callee = before.name in ("call", "invoke") and not any(token[0] == "@" for token in before.rest)
        own = map(_candidate, _definitions(module, word, is_callee))
        if (is_callee and word.startswith("@ll")) or (before.name == "declare" and word[0] == "@"):
            return chain(own, _ranked(keyword_completion.intrinsics(), word))
        is_word_possible = word[0] == "!" and not word[1:].isdigit()
        words = _ranked(keyword_completion.metadata_words(before), word) if is_word_possible else []
        # After a kind, or as an operand, a number is the more likely.
        return chain(words, own) if word[1:] or before.last in (",", "=") else chain(own, words)
    if (arguments := keyword_completion.in_parentheses(before)) is not None:
        return _ranked(arguments, word)
    if not word and _wants_value(before):
        return ()
    words = list(keyword_completion.flags_and_attributes(before))
    if before.last in ("icmp", "fcmp"):
        return _ranked(words, word)
    types = (Candidate(name, Kind.TYPE) for name in _TYPE_WORDS)
    return _ranked(chain(words, types) if word or len(words) < 20 else chain(types, words), word)


def _ranked(found: Iterable[Candidate], word: str) -> list[Candidate]:
    """Those that match, and first those that begin with the word."""
    is_wanted = matcher(word)
    return sorted(
        (each for each in found if is_wanted(each.label)), key=lambda each: not each.label.startswith(word)
    )


def _definitions(module: LLVMModule, word: str, is_callee: bool) -> Iterator[Definition]:
    """Those that begin with `word` come first, in the order of the text."""
    is_wanted, definitions = matcher(word), module.scope.definitions
    begun = (name for name in reversed(definitions) if name.startswith(word))
    similar = (name for name in reversed(definitions) if name[0] == word[0] and not name.startswith(word))
    # Scattered digits of a number are no likeness.
    for name in chain(begun, () if word[1:].isdigit() else filter(is_wanted, similar)):
        target = module.scope.global_named(name) if is_callee and word[0] == "@" else None
        if not (target and target.kind in ("variable", "constant")):
            yield definitions[name]


def _candidate(definition: Definition) -> Candidate:
    detail = demangled(bare(definition.name)) or detail_of(definition)
    return Candidate(definition.name, kind_of(definition), shortened(detail, 100))
