"""The glossary of LLVM IR: what each word of the tables means, in Markdown."""

from irlens.llvm.instructions.table import INSTRUCTIONS
from irlens.llvm.tables import keywords
from irlens.llvm.tables.attributes import ATTRIBUTES
from irlens.llvm.tables.debug_info import NODES
from irlens.llvm.tables.metadata import ATTACHMENTS, NAMED_METADATA

_WORDS = {
    **keywords.ATOMIC_OPERATIONS,
    **keywords.ASM_FLAGS,
    **keywords.COMDAT_KINDS,
    **keywords.ORDERINGS,
    **keywords.FLAGS,
    **keywords.OTHER_KEYWORDS,
    **keywords.FLOAT_PREDICATES,
    **{
        name: summary
        + " In `fcmp`, also true if either operand is a NaN." * (name in keywords.FLOAT_PREDICATES)
        for name, summary in keywords.INTEGER_PREDICATES.items()
    },
    **{name: spec.summary for name, spec in ATTRIBUTES.items()},
    **{f"!{kind}": spec.summary for kind, spec in ATTACHMENTS.items()},
    **{f"!{name}": summary for name, summary in NAMED_METADATA.items()},
    **{kind: summary for kind, (summary, _) in NODES.items()},
}

# These more often mean something else. `!dbg` has a hover of its own.
_AMBIGUOUS = {*INSTRUCTIONS, "true", "false", "unwind", "!dbg"}

GLOSSARY = {word: summary for word, summary in _WORDS.items() if word not in _AMBIGUOUS}
