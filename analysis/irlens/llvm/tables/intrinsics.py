"""The target-independent intrinsics, without their `llvm.` and their type suffixes.

In a signature a capital letter stands for one type throughout: see `TYPE_VARIABLES` and `DERIVED_TYPES`.
`ptr` is a pointer of any address space. After ` | ` comes the signature of an older LLVM.
"""

import re

from irlens.adt.named_tuple import NamedTuple

TYPE_VARIABLES = {
    **dict.fromkeys("TU", "an integer type"),
    **dict.fromkeys("FG", "a floating-point type"),
    **dict.fromkeys("VWX", "a vector type"),
    "A": "any type",
}
"""An integer or floating-point type may also be a vector of such."""

DERIVED_TYPES = {
    "mask": "`i1`, or a vector of it, in the shape of",
    "element": "the element type of",
    "pointers": "a vector of pointers as long as",
    "part": "an equal part of",
}
"""`mask(V)` and so on."""

TARGET_PREFIXES = frozenset(
    {"aarch64", "amdgcn", "amdgpu", "arm", "bpf", "dx", "hexagon", "loongarch", "mips", "nvvm", "ppc", "r600"}
    | {"riscv", "s390", "spv", "ve", "wasm", "x86", "xcore"}
)


class IntrinsicSpec(NamedTuple):
    name: str
    signatures: tuple[str, ...]
    summary: str
    is_pure: bool
    """It returns, keeps no pointer, and touches no memory that a program can see."""


_Table = dict[str, dict[str, str]]
"""Summaries by name, by signature."""


def _signed(pattern: str, summary: str) -> dict[str, str]:
    return {pattern.format(sign[0]): summary.format(sign) for sign in ("signed", "unsigned")}


def _each(names: str, pattern: str, summary: str) -> dict[str, str]:
    return {pattern.format(name): summary.format(name) for name in names.split()}


_TRIGONOMETRY = {"sin": "sine", "cos": "cosine", "tan": "tangent"}
_INTEGER_REDUCTIONS = "add mul and or xor smax smin umax umin"
_FLOAT_EXTREMES = "fmax fmin fmaximum fminimum"

_PURE: _Table = {
    "T (T, immarg i1 is_int_min_poison)": {"abs": "The absolute value of a signed integer."},
    "T (T, immarg i1 is_zero_poison) | T (T)": {
        "ctlz": "The number of zeros above the highest bit that is set.",
        "cttz": "The number of zeros below the lowest bit that is set.",
    },
    "T (T)": {
        "ctpop": "The number of bits that are set.",
        "bswap": "The bytes in the opposite order.",
        "bitreverse": "The bits in the opposite order.",
    },
    "T (T, T)": {
        **_signed("{}max", "The greater of two {} integers."),
        **_signed("{}min", "The lesser of two {} integers."),
        **_signed("{}add.sat", "The sum, clamped to the {} range."),
        **_signed("{}sub.sat", "The difference, clamped to the {} range."),
        **_signed("{}shl.sat", "A left shift, clamped to the {} range."),
        "clmul": "The low half of the carry-less product.",
    },
    "U (T, T)": _signed("{}cmp", "-1, 0 or 1 as the first {} integer is less, equal or greater."),
    "T (T high, T low, T shift)": {
        "fshl": "Shifts two joined integers left, and gives the high half. Of equal halves, a rotation.",
        "fshr": "Shifts two joined integers right, and gives the low half. Of equal halves, a rotation.",
    },
    "{T, mask(T)} (T, T)": {
        **_signed("{}add.with.overflow", "The sum, and whether it overflowed as {}."),
        **_signed("{}sub.with.overflow", "The difference, and whether it overflowed as {}."),
        **_signed("{}mul.with.overflow", "The product, and whether it overflowed as {}."),
    },
    "T (T, T, immarg i32 scale)": {
        **_signed("{}mul.fix", "The product of {} fixed-point numbers."),
        **_signed("{}div.fix", "The quotient of {} fixed-point numbers."),
        **_signed("{}mul.fix.sat", "The product of {} fixed-point numbers, clamped."),
        **_signed("{}div.fix.sat", "The quotient of {} fixed-point numbers, clamped."),
    },
    "T (T value, T expected)": {"expect": "The value, with a hint of what it usually is."},
    "T (T value, T expected, immarg double probability) | T (T, T, double)": {
        "expect.with.probability": "The value, with a hint of how often it is the expected one."
    },
    "F (F)": {
        **{name: f"The {word} of an angle in radians." for name, word in _TRIGONOMETRY.items()},
        **{f"a{name}": f"The angle that has this {word}." for name, word in _TRIGONOMETRY.items()},
        **{f"{name}h": f"The hyperbolic {word}." for name, word in _TRIGONOMETRY.items()},
        **{f"exp{base}": f"{base or 'e'} to this power." for base in ("", "2", "10")},
        **{f"log{base}": f"The logarithm to the base {base or 'e'}." for base in ("", "2", "10")},
        "fabs": "The number with its sign bit cleared.",
        "sqrt": "The square root.",
        "floor": "Rounds down to a whole number.",
        "ceil": "Rounds up to a whole number.",
        "trunc": "Rounds towards zero to a whole number.",
        "round": "Rounds to the nearest whole number, and halves away from zero.",
        "roundeven": "Rounds to the nearest whole number, and halves to the even one.",
        "rint": "Rounds to a whole number in the current rounding mode.",
        "nearbyint": "As `llvm.rint`, but never raises the inexact exception.",
        "canonicalize": "The target's usual encoding of the same number.",
        "arithmetic.fence": "The value. Fast-math regrouping does not reach across it.",
    },
    "F (F, F)": {
        "pow": "The first number to the power of the second.",
        "atan2": "The angle of the point whose y and x these are.",
        "copysign": "The first number with the sign of the second.",
        "maxnum": "The greater number. A quiet NaN loses to a number, as in C's `fmax`.",
        "minnum": "The lesser number. A quiet NaN loses to a number, as in C's `fmin`.",
        "maximum": "The greater number, or NaN if either is one. -0 is below +0.",
        "minimum": "The lesser number, or NaN if either is one. -0 is below +0.",
        "maximumnum": "The greater number. Any NaN loses to a number, and -0 is below +0.",
        "minimumnum": "The lesser number. Any NaN loses to a number, and -0 is below +0.",
    },
    "F (F a, F b, F c)": {
        "fma": "a * b + c, rounded once.",
        "fmuladd": "a * b + c, rounded once or twice, whichever is quicker.",
    },
    "F (F, T exponent)": {"powi": "The number to a whole power.", "ldexp": "The number times a power of 2."},
    "{F, T} (F)": {"frexp": "A fraction from 0.5 up to 1, and the power of 2 that it must be scaled by."},
    "{F, F} (F)": {
        "modf": "The fractional part and the whole part.",
        "sincos": "The sine and the cosine.",
        "sincospi": "The sine and the cosine of π times the number.",
    },
    "T (F)": {
        **_signed("fpto{}i.sat", "Rounds towards zero to an integer, clamped to the {} range. NaN gives 0."),
        **_each("lround llround", "{}", "The nearest integer, with halves away from zero."),
        **_each("lrint llrint", "{}", "An integer, by the current rounding mode."),
    },
    "G (F, metadata rounding)": {"fptrunc.round": "`fptrunc` in the given rounding mode."},
    "mask(F) (F, immarg i32 classes)": {"is.fpclass": "Whether the number is of one of these classes."},
    "F (i16)": {"convert.from.fp16": "The number that the bits of a `half` stand for."},
    "i16 (F)": {"convert.to.fp16": "The bits of the nearest `half`."},
    "element(V) (V)": _each(
        f"{_INTEGER_REDUCTIONS} {_FLOAT_EXTREMES}", "vector.reduce.{}", "Combines all elements by `{}`."
    ),
    "element(V) (element(V) start, V)": _each(
        "fadd fmul", "vector.reduce.{}", "Combines all elements by `{}`, in order unless `reassoc`."
    ),
    "V (V sums, W)": _each("add fadd", "vector.partial.reduce.{}", "Adds a long vector into a short one."),
    "V (V)": {"vector.reverse": "The elements in the opposite order."},
    "V (W, immarg i64 index)": {"vector.extract": "The part of a vector that starts at an index."},
    "V (V, W part, immarg i64 index)": {"vector.insert": "A vector with a part replaced."},
    "V (V, V, i32 offset)": {
        **_each("left right", "vector.splice.{}", "A window of two joined vectors, shifted {}."),
        "vector.splice": "A window of two joined vectors. A negative offset counts from the first's end.",
    },
    **{
        f"V ({', '.join(['part(V)'] * n)})": {f"vector.interleave{n}": "Takes an element of each in turn."}
        for n in range(2, 9)
    },
    **{
        f"{{{', '.join(['part(V)'] * n)}}} (V)": {
            f"vector.deinterleave{n}": "Deals the elements out in turn."
        }
        for n in range(2, 9)
    },
    "V (V, mask(V), V rest)": {"experimental.vector.compress": "Moves the chosen elements to the front."},
    "element(V) (V, mask(V), element(V) otherwise)": {
        "experimental.vector.extract.last.active": "The last of the chosen elements."
    },
    "mask(V) (V, W needles, mask(V))": {"experimental.vector.match": "Which elements are among the needles."},
    "T (V, immarg i1 is_zero_poison)": {"experimental.cttz.elts": "The index of the first nonzero element."},
    "i32 (T remaining, immarg i32 factor, immarg i1 is_scalable)": {
        "experimental.get.vector.length": "How many elements the next iteration should handle."
    },
    "V ()": {"stepvector": "The vector 0, 1, 2, ..."},
    "V (T base, T count)": {"get.active.lane.mask": "For each element i, whether base + i < count."},
    "V (ptr, ptr, immarg i64 element_size)": {
        "loop.dependence.raw.mask": "The elements that can be stored and then loaded without overlap.",
        "loop.dependence.war.mask": "The elements that can be loaded and then stored without overlap.",
    },
    "V (V, immarg i32 rows, immarg i32 columns)": {"matrix.transpose": "The transposed matrix."},
    "V (W, X, immarg i32 rows, immarg i32 inner, immarg i32 columns)": {
        "matrix.multiply": "The product of two matrices."
    },
    "T ()": {"vscale": "The factor by which scalable vectors are longer than their least length."},
    "i1 (A)": {"is.constant": "Whether the optimiser has found the value to be a constant."},
    "T (ptr, immarg i1 wants_minimum, immarg i1 is_null_unknown, immarg i1 is_dynamic)"
    " | T (ptr, i1, i1) | T (ptr, i1)": {"objectsize": "The bytes from the pointer to its object's end."},
    "void (ptr, immarg i32 is_write, immarg i32 locality, immarg i32 is_data) | void (ptr, i32, i32)": {
        "prefetch": "Asks for the memory to be brought into the cache."
    },
    "ptr (ptr global)": {"threadlocal.address": "The address of this thread's copy of a variable."},
    "i32 (ptr type_info)": {"eh.typeid.for": "The number that a `landingpad` gives for this type."},
    "void (i1)": {"assume": "Promises that the condition, and what its bundles say, is true."},
    "void ()": {"donothing": "Does nothing. It can be invoked."},
    "void (i64 function, i64 index, i32 attributes, i64 factor) | void (i64, i64, i32)": {
        "pseudoprobe": "Marks a block, so that samples of a profile can be traced to it."
    },
    "void (metadata scopes)": {"experimental.noalias.scope.decl": "Marks where a `noalias` scope begins."},
    "void (metadata value, metadata variable, metadata expression)"
    " | void (metadata, i64, metadata, metadata) | void (metadata, i64, metadata)"
    " | void (metadata, metadata)": {
        **_each("value declare", "dbg.{}", "The older form of `#dbg_{}`."),
        "dbg.addr": "The address of a source variable from here on.",
    },
    f"void ({', '.join(['metadata'] * 6)})": {"dbg.assign": "The older form of `#dbg_assign`."},
    "void (metadata label)": {"dbg.label": "The older form of `#dbg_label`."},
}

_MEMORY: _Table = {
    "void (ptr target, ptr source, T size, immarg i1 is_volatile) | void (ptr, ptr, T, i32, i1)": {
        "memcpy": "Copies bytes between places that are the same or do not overlap.",
        "memcpy.inline": "As `llvm.memcpy`, but never becomes a call.",
        "memmove": "Copies bytes between places that may overlap.",
    },
    "void (ptr target, i8 value, T size, immarg i1 is_volatile) | void (ptr, i8, T, i32, i1)": {
        "memset": "Fills memory with one byte.",
        "memset.inline": "As `llvm.memset`, but never becomes a call.",
    },
    "void (ptr target, ptr source, T size, immarg i32 element_size)": _each(
        "memcpy memmove", "{}.element.unordered.atomic", "As `llvm.{}`, with each element moved atomically."
    ),
    "void (ptr target, i8 value, T size, immarg i32 element_size)": {
        "memset.element.unordered.atomic": "As `llvm.memset`, with each element written atomically."
    },
    "void (ptr target, A pattern, T count, immarg i1 is_volatile)": {
        "experimental.memset.pattern": "Fills memory with copies of a value."
    },
    "void (ptr) | void (i64, ptr)": {
        "lifetime.start": "An alloca's life starts, with nothing written.",
        "lifetime.end": "An alloca's life ends, and its memory may serve another.",
    },
    "ptr (immarg i64 size, ptr)": {"invariant.start": "The memory does not change from here on."},
    "void (ptr start, immarg i64 size, ptr)": {"invariant.end": "The memory may change again."},
    "ptr (ptr)": {
        "launder.invariant.group": "The same address, free of earlier `!invariant.group` promises.",
        "strip.invariant.group": "The same address, outside every invariant group.",
        "preserve.static.offset": "The same address. Offsets from it stay in the accesses, for BPF.",
        "adjust.trampoline": "The callable address of a trampoline.",
    },
    "A (A pointer, T mask)": {"ptrmask": "The pointer with bits of its address cleared."},
    "ptr (ptr, T offset)": {"load.relative": "The pointer plus the 32-bit distance stored at the offset."},
    "V (ptr, mask(V), V otherwise) | V (ptr, immarg i32 alignment, mask(V), V)": {
        "masked.load": "Loads the chosen elements."
    },
    "void (V, ptr, mask(V)) | void (V, ptr, immarg i32 alignment, mask(V))": {
        "masked.store": "Stores the chosen elements."
    },
    "V (pointers(V), mask(V), V otherwise) | V (pointers(V), immarg i32 alignment, mask(V), V)": {
        "masked.gather": "Loads each chosen element from an address of its own."
    },
    "void (V, pointers(V), mask(V)) | void (V, pointers(V), immarg i32 alignment, mask(V))": {
        "masked.scatter": "Stores each chosen element at an address of its own."
    },
    "V (ptr, mask(V), V otherwise)": {"masked.expandload": "Loads adjacent values into the chosen elements."},
    "void (V, ptr, mask(V))": {"masked.compressstore": "Stores the chosen elements next to each other."},
    "void (V buckets, T, mask(V))": _each(
        "add uadd.sat umax umin", "experimental.vector.histogram.{}", "Updates each chosen bucket by `{}`."
    ),
    "V (ptr, T stride, immarg i1 is_volatile, immarg i32 rows, immarg i32 columns)": {
        "matrix.column.major.load": "Loads a matrix column by column."
    },
    "void (V, ptr, T stride, immarg i1 is_volatile, immarg i32 rows, immarg i32 columns)": {
        "matrix.column.major.store": "Stores a matrix column by column."
    },
    "void (ptr list)": {"va_start": "Starts on the variable arguments.", "va_end": "Ends a `va_list`."},
    "void (ptr target, ptr source)": {"va_copy": "Copies a `va_list`."},
}

_VP = "mask(V), i32 length"
_ON_ACTIVE = "`{}` on the elements that the mask and the length choose."
_PREDICATED: _Table = {
    f"V (V, {_VP})": {
        **_each("bitreverse bswap ceil ctpop fabs floor fneg nearbyint rint round", "vp.{}", _ON_ACTIVE),
        **_each("roundeven roundtozero sqrt", "vp.{}", _ON_ACTIVE),
        "experimental.vp.reverse": "The first elements in the opposite order.",
    },
    f"V (V, V, {_VP})": _each(
        "add sub mul sdiv udiv srem urem and or xor shl lshr ashr smax smin umax umin sadd.sat uadd.sat "
        "ssub.sat usub.sat fadd fsub fmul fdiv frem copysign maximum minimum maxnum minnum",
        "vp.{}",
        _ON_ACTIVE,
    ),
    f"V (V, V, V, {_VP})": _each("fma fmuladd fshl fshr", "vp.{}", _ON_ACTIVE),
    f"V (V, i1 is_poison, {_VP}) | V (V, {_VP}, i1)": _each("abs ctlz cttz", "vp.{}", _ON_ACTIVE),
    f"V (W, {_VP})": _each(
        "trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp inttoptr ptrtoint lrint llrint",
        "vp.{}",
        _ON_ACTIVE,
    ),
    f"mask(V) (V, V, metadata predicate, {_VP})": _each("icmp fcmp", "vp.{}", _ON_ACTIVE),
    f"mask(V) (V, immarg i32 classes, {_VP})": _each("is.fpclass", "vp.{}", _ON_ACTIVE),
    f"T (V, immarg i1 is_zero_poison, {_VP})": _each("cttz.elts", "vp.{}", _ON_ACTIVE),
    f"element(V) (element(V) start, V, {_VP})": _each(
        f"{_INTEGER_REDUCTIONS} {_FLOAT_EXTREMES} fadd fmul", "vp.reduce.{}", "Combines the chosen by `{}`."
    ),
    "V (mask(V), V, V, i32 length)": {
        "vp.select": "`select` on the first elements.",
        "vp.merge": "`select` on the first elements; the others are the second vector's.",
    },
    f"V (element(V), {_VP})": {"experimental.vp.splat": "The value in each chosen element."},
    "V (V, V, i32 offset, mask(V), i32 first_length, i32 second_length)": {
        "experimental.vp.splice": "A window of two joined vectors of given lengths."
    },
    f"V (ptr, {_VP})": _each("load", "vp.{}", _ON_ACTIVE),
    f"{{V, i32}} (ptr, {_VP})": {"vp.load.ff": "Loads up to the first element that would trap."},
    f"void (V, ptr, {_VP})": _each("store", "vp.{}", _ON_ACTIVE),
    f"V (pointers(V), {_VP})": _each("gather", "vp.{}", _ON_ACTIVE),
    f"void (V, pointers(V), {_VP})": _each("scatter", "vp.{}", _ON_ACTIVE),
    f"V (ptr, T stride, {_VP})": {"experimental.vp.strided.load": "Loads elements a stride apart."},
    f"void (V, ptr, T stride, {_VP})": {"experimental.vp.strided.store": "Stores elements a stride apart."},
}

_ROUNDS, _TRAPS = "metadata rounding, metadata exceptions", "metadata exceptions"
_CONSTRAINED = {
    f"F (F, {_ROUNDS})": "sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10 "
    "sqrt rint nearbyint",
    f"F (F, F, {_ROUNDS})": "fadd fsub fmul fdiv frem pow atan2",
    f"F (F, F, F, {_ROUNDS})": "fma fmuladd",
    f"F (F, T, {_ROUNDS})": "powi ldexp",
    f"F (F, {_TRAPS})": "ceil floor round roundeven trunc",
    f"F (F, F, {_TRAPS})": "maximum minimum maxnum minnum",
    f"mask(F) (F, F, metadata predicate, {_TRAPS})": "fcmp fcmps",
    f"G (F, {_TRAPS})": "fpext",
    f"G (F, {_ROUNDS})": "fptrunc",
    f"T (F, {_TRAPS})": "fptosi fptoui lround llround",
    f"T (F, {_ROUNDS})": "lrint llrint",
    f"F (T, {_ROUNDS})": "sitofp uitofp",
}
_FLOATING_POINT_ENVIRONMENT: _Table = {
    **{
        signature: _each(names, "experimental.constrained.{}", "`{}`, where rounding and exceptions matter.")
        for signature, names in _CONSTRAINED.items()
    },
    "i32 ()": {"get.rounding": "The rounding mode, numbered as C's `FLT_ROUNDS`."},
    "void (i32)": {"set.rounding": "Sets the rounding mode."},
    "T ()": {"get.fpenv": "The floating-point environment.", "get.fpmode": "The floating-point modes."},
    "void (T)": {"set.fpenv": "Sets the floating-point environment.", "set.fpmode": "Sets its modes."},
    "void ()": _each("fpenv fpmode", "reset.{}", "Gives the floating-point `{}` its default."),
}

_CODE_GENERATION: _Table = {
    "void ()": {
        "trap": "Stops the program.",
        "debugtrap": "Stops in the debugger, and may go on.",
        "sideeffect": "Counts as an effect, so that an endless loop is kept. It emits no code.",
    },
    "void (immarg i8 kind)": {"ubsantrap": "Stops the program, telling which check failed."},
    "void (...)": {
        "fake.use": "Keeps a value alive for the debugger.",
        "localescape": "Lets other functions find these allocas by `llvm.localrecover`.",
        "icall.branch.funnel": "Jumps to the one of several functions that belongs to an address.",
    },
    "ptr (ptr function, ptr frame, immarg i32 index)": {"localrecover": "An alloca of another frame."},
    "ptr (immarg i32 level)": {
        "returnaddress": "Where this function, or a caller, will return to.",
        "frameaddress": "The frame pointer of this function, or of a caller.",
    },
    "ptr ()": {
        "stacksave": "The state of the stack, for `llvm.stackrestore`.",
        "stackaddress": "The end of this function's part of the stack.",
        "stackguard": "The value of the stack canary.",
        "addressofreturnaddress": "Where the return address is kept.",
        "sponentry": "The stack pointer as it was on entry.",
        "localaddress": "The address that `llvm.localrecover` finds this frame by.",
        "thread.pointer": "The address of this thread's own storage.",
        "swift.async.context.addr": "Where Swift's asynchronous context is kept.",
    },
    "void (ptr)": {"stackrestore": "Frees the allocas made since an `llvm.stacksave`."},
    "void (ptr guard, ptr slot)": {"stackprotector": "Stores the stack canary in an alloca."},
    "void (ptr start, ptr end)": {"clear_cache": "Makes newly written code visible to the processor."},
    "void (ptr trampoline, ptr function, ptr context)": {
        "init.trampoline": "Writes code that calls a function with its `nest` argument."
    },
    "T ()": {"get.dynamic.area.offset": "The distance from the stack pointer to the newest alloca."},
    "i64 ()": {"readcyclecounter": "The cycle counter.", "readsteadycounter": "A clock of a fixed rate."},
    "T (metadata)": {
        **_each("read read_volatile", "{}_register", "The value of the named register."),
        "alloc.token.id": "The token that stands for an allocated type.",
    },
    "void (metadata, T)": {"write_register": "Sets the named register."},
    "void (metadata)": {
        "codeview.annotation": "Attaches strings to this address in CodeView.",
        "reloc.none": "Refers to a symbol without using it.",
    },
    "void (i32)": {"pcmarker": "Marks this address for a simulator."},
    "A (A)": {"ssa.copy": "The same value.", "callbr.landingpad": "An output of `callbr` on a side exit."},
    "T (T, ptr text, ptr file, i32 line)": {"annotation": "The value, with a string attached."},
    "ptr (ptr, ptr text, ptr file, i32 line, ptr arguments) | ptr (ptr, ptr, ptr, i32)": {
        "ptr.annotation": "The pointer, with a string attached."
    },
    "void (ptr, ptr text, ptr file, i32 line, ptr arguments) | void (ptr, ptr, ptr, i32)": {
        "var.annotation": "Attaches a string to a local variable."
    },
    "ptr (ptr, immarg i32, immarg i32)": _each(
        "array struct",
        "preserve.{}.access.index",
        "The address of a part of this {}, which BPF may relocate.",
    ),
    "ptr (ptr, immarg i32)": {"preserve.union.access.index": "A union's member, which BPF may relocate."},
    "ptr (ptr, i64 discriminator, immarg i1)": {"protected.field.ptr": "A field whose pointer is encoded."},
    "token (immarg i32 count)": {"call.preallocated.setup": "Reserves the stack arguments of a call."},
    "ptr (token, immarg i32 index)": {"call.preallocated.arg": "One of the reserved stack arguments."},
    "void (token)": {"call.preallocated.teardown": "Frees reserved stack arguments that no call took."},
    "token ()": _each("entry loop anchor", "experimental.convergence.{}", "The threads that run together."),
    "void (T count)": {"set.loop.iterations": "Sets a hardware loop's counter."},
    "T (T count)": {"start.loop.iterations": "Sets a hardware loop's counter, and gives it."},
    "i1 (T)": {
        "test.set.loop.iterations": "Sets a hardware loop's counter, and tells whether the loop runs.",
        "loop.decrement": "Counts a hardware loop down, and tells whether it goes on.",
    },
    "{T, i1} (T)": {"test.start.loop.iterations": "A hardware loop's counter, and whether the loop runs."},
    "T (T, T)": {"loop.decrement.reg": "Counts a hardware loop's counter down."},
    "i64 (i64, immarg i32 key, i64 discriminator)": {
        "ptrauth.sign": "Signs a pointer.",
        "ptrauth.auth": "Checks a pointer's signature, and removes it.",
    },
    "i64 (i64, immarg i32 key)": {"ptrauth.strip": "Removes a pointer's signature without a check."},
    "i64 (i64, immarg i32, i64, immarg i32, i64)": {"ptrauth.resign": "Checks a pointer, and signs it anew."},
    "i64 (i64, i64)": {
        "ptrauth.blend": "Joins an address and a number into a discriminator.",
        "ptrauth.sign.generic": "A signature of any data.",
    },
}

_COUNTER = "ptr name, i64 hash, i32 count, i32 index"
_INSTRUMENTATION: _Table = {
    f"void ({_COUNTER})": {
        "instrprof.increment": "Adds one to a profile's counter.",
        "instrprof.cover": "Notes that this place was reached.",
        "instrprof.timestamp": "Notes when the function first ran.",
    },
    f"void ({_COUNTER}, i64 step)": {"instrprof.increment.step": "Adds to a profile's counter."},
    f"void ({_COUNTER}, ptr callee)": {"instrprof.callsite": "Marks a call for a contextual profile."},
    "void (ptr name, i64 hash, i64 value, i32 kind, i32 index)": {
        "instrprof.value.profile": "Notes a value."
    },
    "void (ptr name, i64 hash, i32 bits)": {"instrprof.mcdc.parameters": "Sets up MC/DC coverage."},
    "void (ptr name, i64 hash, i32 index, ptr bitmap) | void (ptr, i64, i32, i32, ptr)": {
        "instrprof.mcdc.tvbitmap.update": "Notes which conditions decided a branch."
    },
    "void (ptr, immarg i32)": {"asan.check.memaccess": "AddressSanitizer's check of an access."},
    "void (ptr shadow, ptr, immarg i32)": _each(
        "memaccess memaccess.shortgranules", "hwasan.check.{}", "HWAddressSanitizer's check of an access."
    ),
    "void (ptr, immarg i32, immarg i64 shadow)": _each(
        "memaccess memaccess.shortgranules", "hwasan.check.{}.fixedshadow", "HWAddressSanitizer's check."
    ),
    "i1 ()": _each("address hwaddress memory thread", "allow.sanitize.{}", "Whether `sanitize_{}` holds."),
    "i1 (immarg i8 kind)": {"allow.ubsan.check": "Whether this check of undefined behaviour is wanted."},
    "i1 (metadata kind)": {"allow.runtime.check": "Whether this run-time check is wanted."},
    "i1 (ptr, metadata type)": _each(
        "type public.type", "{}.test", "Whether the address is of this `!type`."
    ),
    "{ptr, i1} (ptr, i32 offset, metadata type)": _each(
        "load load.relative", "type.checked.{}", "A virtual function, and whether its table has this `!type`."
    ),
    "void (ptr, T size)": {"xray.customevent": "Logs data through XRay."},
    "void (T type, ptr, U size)": {"xray.typedevent": "Logs typed data through XRay."},
}

_PATCH = "immarg i64 id, immarg i32 bytes"
_RUNTIMES: _Table = {
    "void (ptr slot, ptr metadata)": {"gcroot": "Tells the garbage collector of an alloca that is a root."},
    "ptr (ptr object, ptr field)": {"gcread": "A load with the collector's read barrier."},
    "void (ptr value, ptr object, ptr field)": {"gcwrite": "A store with the collector's write barrier."},
    f"token ({_PATCH}, ptr callee, immarg i32 count, immarg i32 flags, ...)": {
        "experimental.gc.statepoint": "A call during which the collector may move objects."
    },
    "A (token)": {"experimental.gc.result": "What the call in a statepoint returned."},
    "A (token, immarg i32 base, immarg i32 derived)": {
        "experimental.gc.relocate": "Where a pointer points after a statepoint."
    },
    "ptr (ptr derived)": {"experimental.gc.get.pointer.base": "The start of the object."},
    "i64 (ptr derived)": {"experimental.gc.get.pointer.offset": "The distance from the object's start."},
    f"void ({_PATCH}, ...)": {"experimental.stackmap": "Records where these values are."},
    f"A ({_PATCH}, ptr callee, immarg i32 count, ...)": _each(
        "patchpoint patchpoint.void", "experimental.{}", "A call that a runtime may overwrite."
    ),
    "A (...)": {
        "experimental.deoptimize": "Leaves compiled code, with the state in its `deopt` bundle.",
        "coro.suspend.retcon": "Suspends a coroutine, and yields values.",
    },
    "void (i1, ...)": {"experimental.guard": "Deoptimises unless the condition is true."},
    "i1 ()": {
        "experimental.widenable.condition": "A condition that the optimiser may make false more often.",
        "coro.is_in_ramp": "Whether the coroutine has yet to suspend for the first time.",
    },
    "i32 (token pad)": {"eh.exceptioncode": "The code of the exception that a `catchpad` caught."},
    "ptr (token pad)": {"eh.exceptionpointer": "The exception that a `catchpad` caught."},
    "ptr (ptr function, ptr frame)": {"eh.recoverfp": "The frame of the function that a filter belongs to."},
    "ptr (i32 offset)": {"eh.dwarf.cfa": "The canonical frame address of DWARF."},
    "void (T offset, ptr handler)": {"eh.return": "Returns into the handler of an exception."},
    "i32 (ptr buffer)": {"eh.sjlj.setjmp": "Saves the place that `llvm.eh.sjlj.longjmp` returns to."},
    "void (immarg i32)": {"eh.sjlj.callsite": "Numbers the next call, for exceptions by `setjmp`."},
    "void (ptr)": {
        "eh.sjlj.longjmp": "Returns from `llvm.eh.sjlj.setjmp` once more.",
        "eh.sjlj.functioncontext": "Names the function's record for exceptions by `setjmp`.",
        "coro.resume": "Runs a suspended coroutine on.",
        "coro.destroy": "Ends a suspended coroutine.",
        "coro.async.context.dealloc": "Frees an asynchronous call's context.",
    },
    "void ()": {
        "eh.unwind.init": "Makes the function save all callee-saved registers.",
        "eh.sjlj.setup.dispatch": "Sets up the block that exceptions by `setjmp` enter.",
        **_each("try.begin try.end scope.begin scope.end", "seh.{}", "Bounds a region for Windows' SEH."),
    },
    "ptr ()": {
        "eh.sjlj.lsda": "The function's table of exception handlers.",
        "coro.frame": "This coroutine's frame.",
        "coro.noop": "A coroutine that does nothing.",
        "coro.async.resume": "The function that continues after the next suspension.",
    },
    "token (i32 alignment, ptr promise, ptr function, ptr parts)": {"coro.id": "Names a coroutine."},
    "token (i32, i32, i32, ptr)": {"coro.id.async": "Names an asynchronous coroutine."},
    "token (i32, i32, ptr, ptr, ptr, ptr) | token (i32, i32, ptr, ptr, ptr, ptr, ...)": _each(
        "retcon retcon.once", "coro.id.{}", "Names a coroutine that returns its continuation."
    ),
    "i1 (token id)": {"coro.alloc": "Whether the coroutine's frame must be allocated."},
    "T ()": _each("size align", "coro.{}", "The `{}` of the coroutine's frame."),
    "ptr (token id, ptr memory)": {
        "coro.begin": "Sets up the coroutine's frame, and gives its handle.",
        "coro.free": "The memory to free, or null if the frame was not allocated.",
    },
    "ptr (token id, ptr memory, i32 abi)": {
        "coro.begin.custom.abi": "`llvm.coro.begin` for a plug-in's ABI."
    },
    "token (ptr handle)": {"coro.save": "From here on the coroutine may be resumed."},
    "i8 (token save, i1 is_final)": {"coro.suspend": "Suspends: -1 now, 0 if resumed, 1 if destroyed."},
    "A (i32, ptr, ptr, ...)": {"coro.suspend.async": "Suspends an asynchronous coroutine."},
    "void (ptr handle, i1 is_unwinding, token results) | i1 (ptr, i1, token) | i1 (ptr, i1)": {
        "coro.end": "The coroutine's last use of its frame."
    },
    "void (ptr, i1, ...) | i1 (ptr, i1, ...)": {"coro.end.async": "Ends an asynchronous coroutine."},
    "token (...)": {"coro.end.results": "Gathers what a coroutine returns."},
    "i1 (ptr handle)": {"coro.done": "Whether the coroutine is at its final suspension."},
    "ptr (ptr, i32 alignment, i1 is_reverse)": {"coro.promise": "A handle's promise, or the other way."},
    "ptr (ptr handle, i8 index)": {"coro.subfn.addr": "The coroutine's resume or destroy function."},
    "ptr (ptr)": _each("async retcon", "coro.prepare.{}", "Keeps a coroutine from being inlined early."),
    "ptr (ptr, ptr)": {"coro.async.context.alloc": "Allocates an asynchronous call's context."},
    "void (ptr, ptr)": {"coro.async.size.replace": "Takes over another function's size of context."},
    "token (T size, i32 alignment)": {"coro.alloca.alloc": "Allocates memory that outlives a suspension."},
    "ptr (token)": {"coro.alloca.get": "The address of what `llvm.coro.alloca.alloc` gave."},
    "void (token)": {"coro.alloca.free": "Frees what `llvm.coro.alloca.alloc` gave."},
    "i1 (ptr awaiter, ptr handle, ptr wrapper)": {"coro.await.suspend.bool": "Calls C++'s `await_suspend`."},
    "void (ptr awaiter, ptr handle, ptr wrapper)": _each(
        "void handle", "coro.await.suspend.{}", "Calls C++'s `await_suspend`."
    ),
}

_OBJECTIVE_C = {
    "ptr (ptr)": "retain retainBlock autorelease autoreleaseReturnValue retainAutorelease retain.autorelease "
    "retainAutoreleaseReturnValue retainAutoreleasedReturnValue claimAutoreleasedReturnValue loadWeak "
    "unsafeClaimAutoreleasedReturnValue loadWeakRetained retainedObject unretainedObject unretainedPointer",
    "void (ptr)": "release destroyWeak autoreleasePoolPop",
    "ptr ()": "autoreleasePoolPush",
    "ptr (ptr, ptr)": "initWeak storeWeak",
    "void (ptr, ptr)": "copyWeak moveWeak storeStrong arc.annotation.topdown.bbstart "
    "arc.annotation.topdown.bbend arc.annotation.bottomup.bbstart arc.annotation.bottomup.bbend",
    "i32 (ptr)": "sync.enter sync.exit",
    "void (...)": "clang.arc.use clang.arc.noop.use",
}
_REFERENCE_COUNTING: _Table = {
    signature: _each(names, "objc.{}", "Objective-C's `{}`, in a form that the optimiser knows.")
    for signature, names in _OBJECTIVE_C.items()
}

INTRINSICS: dict[str, IntrinsicSpec] = {
    name: IntrinsicSpec(name, tuple(signatures.split(" | ")), summary, table is _PURE)
    for table in (
        *(_PURE, _MEMORY, _PREDICATED, _FLOATING_POINT_ENVIRONMENT),
        *(_CODE_GENERATION, _INSTRUMENTATION, _RUNTIMES, _REFERENCE_COUNTING),
    )
    for signatures, summaries in table.items()
    for name, summary in summaries.items()
}

_FORMER_NAMES = {"flt.rounds": "get.rounding", "invariant.group.barrier": "launder.invariant.group"}
_TYPE_SUFFIX = re.compile(
    r"\.(?:(?:nxv|[ifpvab]|bf|ppcf)[0-9]|sl?_|f_|isVoid|x86(?:mmx|amx)|Metadata|t(?:riscv|aarch64|spirv|dx)).*"
)


def legend(signature: str) -> str:
    """What its capital letters stand for, as a clause that follows it."""
    letters = dict.fromkeys(re.findall(r"\b[A-Z]\b", signature))
    return ", for " + " and ".join(f"{TYPE_VARIABLES[x]} {x}" for x in letters) if letters else ""


def base_name(name: str) -> str:
    """`smax` for `smax.i32`."""
    return name if name in INTRINSICS else _TYPE_SUFFIX.sub("", name, count=1)


def find_intrinsic(name: str) -> IntrinsicSpec | None:
    """By the name after `llvm.`, which may have type suffixes, or be one that an older LLVM used."""
    base = base_name(name)
    if base.startswith(("experimental.vector.", "experimental.stepvector")) and base not in INTRINSICS:
        base = base.removeprefix("experimental.")
    return INTRINSICS.get(_FORMER_NAMES.get(base, base))
