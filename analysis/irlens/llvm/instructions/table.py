"""The instruction table: one entry for each opcode."""

from collections.abc import Callable, Iterable

from irlens.ir.form import OpSpec
from irlens.ir.semantics import Operator
from irlens.llvm.instructions import calls, control, memory, values
from irlens.llvm.instructions.parser import FAST_MATH, WRAPS, InstructionParser, InstructionSpec
from irlens.llvm.types import LLVMType

_Read = Callable[[InstructionParser], LLVMType]
_TWO = "${type} ${left}, ${right}"
_CALL = "${type} ${callee}(${arguments})"
_ACCESS = frozenset({"volatile", "atomic", "elementwise"})
_EXACT = frozenset({"exact"})


def _pure(
    name: str,
    read: _Read,
    snippet: str,
    summary: str,
    flags: Iterable[str] = (),
    operator: Operator | None = None,
) -> InstructionSpec:
    return InstructionSpec(
        name, summary, snippet=snippet, read=read, flags=frozenset(flags), operator=operator, is_pure=True
    )


def _integer(name: str, summary: str, flags: Iterable[str] = ()) -> InstructionSpec:
    return _pure(name, values.integer_binary, _TWO, summary, flags, Operator[name.upper()])


def _float(name: str, summary: str) -> InstructionSpec:
    return _pure(name, values.float_binary, _TWO, summary, FAST_MATH)


def _cast(
    name: str, summary: str, flags: Iterable[str] = (), operator: Operator | None = None
) -> InstructionSpec:
    return _pure(name, values.cast, "${type} ${value} to ${result type}", summary, flags, operator)


def _effect(name: str, read: _Read, snippet: str, summary: str, flags: Iterable[str] = ()) -> InstructionSpec:
    return InstructionSpec(name, summary, snippet=snippet, read=read, flags=frozenset(flags))


def _terminator(name: str, read: _Read, snippet: str, summary: str) -> InstructionSpec:
    return InstructionSpec(name, summary, snippet=snippet, read=read, is_terminator=True)


def _record(kind: str, snippet: str, summary: str) -> InstructionSpec:
    return _effect(f"#dbg_{kind}", control.debug_record, snippet, summary)


_LOCATION = "(${type} ${value}, ${variable}, !DIExpression(), ${location})"

_ARITHMETIC = (
    _integer("add", "Adds two integers. The sum wraps, unless `nsw` or `nuw` makes that poison.", WRAPS),
    _integer("sub", "Subtracts the second integer from the first, wrapping as `add` does.", WRAPS),
    _integer("mul", "Multiplies two integers, wrapping as `add` does.", WRAPS),
    _integer("udiv", "Divides unsigned integers, rounding down. Dividing by zero is undefined.", _EXACT),
    _integer(
        "sdiv", "Divides signed integers, rounding towards zero. Overflow and zero are undefined.", _EXACT
    ),
    _integer("urem", "What an unsigned division leaves over."),
    _integer("srem", "What a signed division leaves over. It has the sign of the first operand."),
    _integer("shl", "Shifts left, filling with zeros. A shift by the width or more is poison.", WRAPS),
    _integer("lshr", "Shifts right, filling with zeros. A shift by the width or more is poison.", _EXACT),
    _integer("ashr", "Shifts right, repeating the sign bit. A shift by the width or more is poison.", _EXACT),
    _integer("and", "The bits that are set in both operands."),
    _integer(
        "or", "The bits that are set in either operand. With `disjoint` it is also a sum.", {"disjoint"}
    ),
    _integer("xor", "The bits in which the operands differ."),
    _float("fadd", "Adds two floating-point numbers."),
    _float("fsub", "Subtracts the second floating-point number from the first."),
    _float("fmul", "Multiplies two floating-point numbers."),
    _float("fdiv", "Divides the first floating-point number by the second."),
    _float("frem", "What a floating-point division leaves over, as C's `fmod` gives it."),
    _pure("fneg", values.float_unary, "${type} ${value}", "Flips a floating-point number's sign.", FAST_MATH),
    _pure(
        "icmp",
        values.integer_comparison,
        "${predicate} " + _TWO,
        "Compares integers or pointers. A predicate that starts with `s` is signed, with `u` unsigned.",
        {"samesign"},
    ),
    _pure(
        "fcmp",
        values.float_comparison,
        "${predicate} " + _TWO,
        "Compares floating-point numbers. On a NaN, `o` predicates are false and `u` predicates true.",
        FAST_MATH,
    ),
)

_CASTS = (
    _cast("trunc", "Keeps the low bits of an integer.", WRAPS, Operator.TRUNC),
    _cast("zext", "Widens an integer with zeros.", {"nneg"}, Operator.ZEXT),
    _cast("sext", "Widens an integer with copies of its sign bit.", (), Operator.SEXT),
    _cast("fptrunc", "Rounds to a narrower floating-point type.", FAST_MATH),
    _cast("fpext", "The same number in a wider floating-point type.", FAST_MATH),
    _cast("fptoui", "Rounds towards zero to an unsigned integer; poison if that does not fit."),
    _cast("fptosi", "Rounds towards zero to a signed integer; poison if that does not fit."),
    _cast("uitofp", "The floating-point number nearest to an unsigned integer.", FAST_MATH | {"nneg"}),
    _cast("sitofp", "The floating-point number nearest to a signed integer.", FAST_MATH),
    _cast("ptrtoint", "A pointer's bits as an integer. The object escapes.", (), Operator.PTR_TO_INT),
    _cast("ptrtoaddr", "A pointer's address alone, which gives no access to its object."),
    _cast("inttoptr", "An integer as a pointer."),
    _cast("bitcast", "The same bits under another type of the same size."),
    _cast("addrspacecast", "A pointer to the same place in another address space."),
)

_VALUES = (
    _pure(
        "select",
        values.select,
        "i1 ${condition}, ${type} ${if true}, ${type} ${if false}",
        "One of two values, chosen without a branch.",
        FAST_MATH,
        Operator.SELECT,
    ),
    _pure(
        "phi",
        values.phi,
        "${type} [ ${value}, ${block} ]",
        "The value listed for the block that control came from. Phis stand first in their block.",
        FAST_MATH,
    ),
    _pure(
        "freeze", values.freeze, "${type} ${value}", "The operand, with undef or poison fixed to some value."
    ),
    _pure(
        "extractelement",
        values.extract_element,
        "${type} ${vector}, i64 ${index}",
        "One element of a vector.",
    ),
    _pure(
        "insertelement",
        values.insert_element,
        "${type} ${vector}, ${element type} ${element}, i64 ${index}",
        "A copy of a vector with one element replaced.",
    ),
    _pure(
        "shufflevector",
        values.shuffle_vector,
        "${type} ${first}, ${type} ${second}, ${mask type} ${mask}",
        "The elements that a constant mask picks from two vectors laid end to end.",
    ),
    _pure(
        "extractvalue",
        values.extract_value,
        "${type} ${aggregate}, ${index}",
        "One member of a structure or array value.",
    ),
    _pure(
        "insertvalue",
        values.insert_value,
        "${type} ${aggregate}, ${member type} ${member}, ${index}",
        "A copy of a structure or array value with one member replaced.",
    ),
)

_MEMORY = (
    _pure(
        "alloca",
        memory.alloca,
        "${type}",
        "Reserves unwritten stack memory until the function returns.",
        {"inalloca", "swifterror"},
    ),
    _pure(
        "getelementptr",
        memory.get_element_pointer,
        "${type}, ptr ${base}, i64 ${index}",
        "Computes an address and touches no memory. The first index counts objects; later ones go inside.",
        {"inbounds", "nusw", "nuw"},
    ),
    _effect("load", memory.load, "${type}, ptr ${address}", "Reads a value from memory.", _ACCESS),
    _effect("store", memory.store, "${type} ${value}, ptr ${address}", "Writes a value to memory.", _ACCESS),
    _effect("fence", memory.fence, "${ordering}", "Orders this thread's accesses as other threads see them."),
    _effect(
        "cmpxchg",
        memory.compare_exchange,
        "ptr ${address}, ${type} ${expected}, ${type} ${new} ${success ordering} ${failure ordering}",
        "Atomically writes if memory holds the expected value. Yields the old value and whether it wrote.",
        {"weak", "volatile"},
    ),
    _effect(
        "atomicrmw",
        memory.read_modify_write,
        "${operation} ptr ${address}, ${type} ${value} ${ordering}",
        "Atomically combines memory with a value, and yields what memory held before.",
        {"volatile", "elementwise"},
    ),
    _effect(
        "va_arg",
        memory.variable_argument,
        "ptr ${list}, ${type}",
        "Takes the next argument from a list of variable arguments.",
    ),
)

_CONTROL = (
    _effect("call", calls.call, _CALL, "Calls a function and goes on with its result."),
    _terminator("ret", control.ret, "${type} ${value}", "Returns to the caller."),
    _terminator(
        "br",
        control.branch,
        "i1 ${condition}, label ${if true}, label ${if false}",
        "Goes to a block, or to one of two by a condition.",
    ),
    _terminator(
        "switch",
        control.switch,
        "${type} ${value}, label ${default} [ ${type} ${case}, label ${block} ]",
        "Goes to the block whose case equals an integer, or else to the default.",
    ),
    _terminator(
        "indirectbr",
        control.indirect_branch,
        "ptr ${address}, [ label ${block} ]",
        "Goes to the listed block whose `blockaddress` it is given.",
    ),
    _terminator(
        "callbr",
        calls.call_branch,
        _CALL + " to label ${next} [ label ${block} ]",
        "Runs inline assembly that may jump to any of the listed blocks.",
    ),
    _terminator("unreachable", control.unreachable, "", "Promises that control never gets here."),
)

_EXCEPTIONS = (
    _terminator(
        "invoke",
        calls.invoke,
        _CALL + " to label ${normal} unwind label ${pad}",
        "Calls a function, then goes to one block if it returns and to another if it throws.",
    ),
    _effect(
        "landingpad", control.landing_pad, "${type} cleanup", "Receives the exception that an `invoke` met."
    ),
    _terminator("resume", control.resume, "${type} ${exception}", "Passes an exception on to the caller."),
    _terminator(
        "catchswitch",
        control.catch_switch,
        "within ${parent} [ label ${handler} ] unwind to caller",
        "Lets the personality function choose among handlers for an exception.",
    ),
    _effect(
        "catchpad",
        control.funclet_pad,
        "within ${catchswitch} [${arguments}]",
        "Begins a `catchswitch`'s handler.",
    ),
    _effect(
        "cleanuppad",
        control.funclet_pad,
        "within ${parent} [${arguments}]",
        "Begins code that runs while an exception passes through.",
    ),
    _terminator(
        "catchret",
        control.catch_return,
        "from ${catchpad} to label ${block}",
        "Ends a handler and its exception.",
    ),
    _terminator(
        "cleanupret",
        control.cleanup_return,
        "from ${cleanuppad} unwind to caller",
        "Ends a cleanup, and lets the exception go on.",
    ),
)

_DEBUG_RECORDS = (
    _record("value", _LOCATION, "Tells the debugger which value a source variable has from here on."),
    _record("declare", _LOCATION, "Tells the debugger at which address a source variable lives."),
    _record("declare_value", _LOCATION, "Tells the debugger which value a source variable has throughout."),
    _record(
        "assign",
        "(${type} ${value}, ${variable}, !DIExpression(), ${id}, "
        "ptr ${address}, !DIExpression(), ${location})",
        "Ties an assignment to a source variable to the store that carries it out.",
    ),
    _record("label", "(${label}, ${location})", "Marks where a label of the source is."),
)

INSTRUCTIONS = {
    spec.name: spec
    for group in (_ARITHMETIC, _CASTS, _VALUES, _MEMORY, _CONTROL, _EXCEPTIONS, _DEBUG_RECORDS)
    for spec in group
}

NEWER_RECORD = _record("record", "", "A debug record of a kind that irlens does not know.")
BROKEN = OpSpec("<broken>", "An instruction that could not be read.", is_opaque=True)
BROKEN_TERMINATOR = OpSpec(
    "<broken>", "A terminator that could not be read.", is_opaque=True, is_terminator=True
)
DEFINE = OpSpec(
    "define", "A function with its body.", snippet="${type} @${name}(${parameters}) {\n  ${body}\n}"
)
DECLARE = OpSpec(
    "declare", "A function that is defined elsewhere.", snippet="${type} @${name}(${parameters})"
)
MODULE = OpSpec("module", "The whole file.")
