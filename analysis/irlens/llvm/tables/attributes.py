"""Attributes, and the linkages, calling conventions and properties that are written among them."""

from enum import IntFlag, auto

from irlens.adt.named_tuple import NamedTuple


class Position(IntFlag):
    """Where an attribute may be written."""

    PARAMETER = auto()
    RESULT = auto()
    FUNCTION = auto()  # after the parameters or arguments, or in a group
    HEADER = auto()  # after a function's parameters, but on no call
    LINKAGE = auto()  # before a function's result type, or before `global`
    CONVENTION = auto()
    CALL = auto()  # before a call's result type
    GLOBAL = auto()  # before `global`
    PROPERTY = auto()  # after a global's initialiser

    __hash__ = int.__hash__  # Enum's own is slow.


class AttributeSpec(NamedTuple):
    name: str
    arguments: str
    """How they are written after the name. Square brackets mark what may be left out."""
    summary: str
    positions: Position
    applies_to: str
    """`pointer`, `pointers` (or a vector of them), `integers`, `floats`; empty for any type."""


def _group(positions: Position, entries: dict[str, str], applies_to: str = "") -> dict[str, AttributeSpec]:
    """Each key is a name, and then a space and its arguments if it has any."""
    names = (key.partition(" ") for key in entries)
    return {
        name: AttributeSpec(name, arguments, summary, positions, applies_to)
        for (name, _, arguments), summary in zip(names, entries.values(), strict=True)
    }


_P = Position
_VALUE = _P.PARAMETER | _P.RESULT

_POINTER_PARAMETERS = {
    "byval (TYPE)": "The callee gets its own copy of what the pointer points to.",
    "byref (TYPE)": "The argument is passed in memory of this type, without a copy.",
    "sret (TYPE)": "The pointer is where the function puts the struct that it returns.",
    "inalloca (TYPE)": "The pointer is to the outgoing stack arguments, which an `alloca inalloca` made.",
    "elementtype (TYPE)": "What the pointer points to, for an intrinsic or inline assembly that must know.",
    "captures (COMPONENTS)": "What the callee may keep of the pointer after it returns.",
    "initializes ((FROM, TO), ...)": "The callee writes these bytes before it reads them.",
    "nocapture": "The callee keeps no copy of the pointer. Since LLVM 21 this is `captures(none)`.",
    "nest": "The pointer is the context of a nested function, which a trampoline supplies.",
    "swifterror": "The pointer is to Swift's error slot. It may only be loaded, stored to and passed on.",
    "writable": "The dereferenceable bytes may also be written without a trap or a race.",
    "dead_on_unwind": "The caller does not read the memory if the call throws.",
    "dead_on_return [(BYTES)]": "The caller does not read the memory after the call.",
    "allocptr": "This is the pointer that the allocator function frees or resizes.",
}
_PARAMETERS = {
    "returned": "The function returns this argument.",
    "immarg": "The intrinsic takes only a literal number here.",
    "swiftself": "The argument is Swift's `self`, and has a register of its own.",
    "swiftasync": "The argument is Swift's asynchronous context.",
}
_POINTER_VALUES = {
    "noalias": "On an argument: during the call, memory that is modified is not reached both through it "
    "and in another way. On a result: it points to fresh memory.",
    "dereferenceable (BYTES)": "So many bytes can be read through the pointer without a trap.",
    "dereferenceable_or_null (BYTES)": "The pointer is null, or so many bytes can be read through it.",
}
_INTEGER_VALUES = {
    "signext": "The calling convention widens the value by its sign.",
    "zeroext": "The calling convention widens the value by zeros.",
    "noext": "The value is a small struct in a register, and is not widened.",
    "range (TYPE FROM, TO)": "The value is poison unless FROM ≤ value < TO. The interval may wrap around.",
}
_VALUES = {
    "noundef": "It is undefined behaviour if the value is poison or has an undefined bit.",
    "inreg": "The target passes the value in a special way, usually in a register.",
}
_ACCESSES = {
    "readnone": "Memory is neither read nor written: through this pointer, or by this function.",
    "readonly": "Memory is not written: through this pointer, or by this function.",
    "writeonly": "Memory is not read: through this pointer, or by this function.",
    "preallocated (TYPE)": "The argument is built in place, after `llvm.call.preallocated.setup`.",
}
_SANITIZERS = {
    "address": "AddressSanitizer",
    "hwaddress": "HWAddressSanitizer",
    "memory": "MemorySanitizer",
    "thread": "ThreadSanitizer",
    "type": "TypeSanitizer",
    "realtime": "RealtimeSanitizer",
    "numerical_stability": "NumericalStabilitySanitizer",
    "alloc_token": "The AllocToken pass",
}
_FUNCTIONS = {
    "memory (EFFECTS)": "Which memory the function may read or write.",
    "argmemonly": "It touches only what its arguments point to. Since LLVM 16 this is `memory(argmem: ...)`.",
    "inaccessiblememonly": "It touches only memory that this module cannot reach.",
    "inaccessiblemem_or_argmemonly": "It touches only unreachable memory and what its arguments point to.",
    "nounwind": "It throws no exception.",
    "noreturn": "It never returns normally, though it may throw.",
    "willreturn": "It returns or throws: it neither loops for ever nor ends the program.",
    "mustprogress": "It ends, or keeps doing something that can be observed.",
    "norecurse": "It is never called while it is running.",
    "nosync": "It does not synchronise with other threads.",
    "nocallback": "It calls nothing in the caller's module.",
    "nocreateundeforpoison": "It gives `undef` or poison only if an argument is such.",
    "nodivergencesource": "On a GPU, all threads get the same result from the same arguments.",
    "speculatable": "It has no effect and no undefined behaviour, so it may be called where it was not.",
    "returns_twice": "It may return a second time, as `setjmp` does.",
    "convergent": "Threads communicate through it, so the set that calls it together must not change.",
    "noduplicate": "A call of it must not be copied.",
    "nomerge": "Calls of it must not be merged into one.",
    "strictfp": "The rounding mode and the floating-point exceptions matter here.",
    "denormal_fpenv (MODES)": "How subnormal results and operands are treated, written `result|operand`.",
    "null_pointer_is_valid": "Address zero may be accessed in this function.",
    "alwaysinline": "Inline it wherever that is possible.",
    "inlinehint": "The source asked for it to be inlined.",
    "noinline": "Never inline it.",
    "nooutline": "Move no part of it into a function of its own.",
    "noipa": "Callers learn nothing from its body.",
    "optnone": "Passes leave it alone. It needs `noinline` too.",
    "optsize": "Prefer small code, unless that costs much speed.",
    "minsize": "Make the code as small as possible.",
    "optdebug": "Optimise only in ways that keep it easy to debug.",
    "optforfuzzing": "Keep the branches that guide a fuzzer.",
    "cold": "It is seldom called.",
    "hot": "It is often called.",
    "builtin": "This call is of the library function, although the declaration says `nobuiltin`.",
    "nobuiltin": "It is not the library function of the same name.",
    "naked": "It gets no prologue and no epilogue.",
    "nonlazybind": "Its address is bound when the program starts, not at the first call.",
    "noredzone": "It uses no memory below the stack pointer.",
    "noimplicitfloat": "It uses floating-point and vector registers only where its code says so.",
    "jumptable": "Its address is that of an entry in a jump table. It needs `unnamed_addr`.",
    "uwtable [(KIND)]": "It gets an unwind table: `sync` for calls only, `async` for every instruction.",
    "vscale_range (MIN[, MAX])": "The values that `vscale` may have. A MAX of 0 means no bound.",
    'allockind ("KINDS")': "It is an allocator: `alloc`, `realloc` or `free`, with `uninitialized`, "
    "`zeroed` or `aligned`.",
    "allocsize (SIZE[, COUNT])": "It allocates as many bytes as these arguments say, counted from 0.",
    "ssp": "It gets a stack canary if it has a large character array.",
    "sspstrong": "It gets a stack canary if it has any array, or a local whose address is taken.",
    "sspreq": "It gets a stack canary.",
    "safestack": "Its locals that may overflow go on a separate stack.",
    "shadowcallstack": "Its return address is kept on a separate stack.",
    "nocf_check": "It gets no hardware check of indirect branches.",
    "fn_ret_thunk_extern": "It returns by jumping to an external thunk.",
    "hybrid_patchable": "On ARM64EC it gets an x64 thunk, so that it can be patched.",
    "noprofile": "It gets no profiling counters, and is not inlined into code that has them.",
    "skipprofile": "It gets no profiling counters, but may be inlined.",
    **{f"sanitize_{name}": f"{tool} instruments it." for name, tool in _SANITIZERS.items()},
    "sanitize_realtime_blocking": "RealtimeSanitizer reports a call of it from real-time code.",
    "nosanitize_bounds": "It gets no bounds checks.",
    "nosanitize_coverage": "SanitizerCoverage leaves it alone.",
    "disable_sanitizer_instrumentation": "No sanitizer adds anything to it.",
    "presplitcoroutine": "It is a coroutine that has not been split yet.",
    "coro_only_destroy_when_complete": "The coroutine is destroyed only after its last suspension.",
    "coro_elide_safe": "The called coroutine's frame may live in the caller's.",
}
_HEADER_PROPERTIES = {
    'gc "NAME"': "The garbage collector that the function is compiled for.",
    "prefix CONSTANT": "Data that is placed just before the function's entry.",
    "prologue CONSTANT": "Code that is placed at the function's entry.",
    "personality CONSTANT": "The function that decides which handler an exception enters.",
    "prefalign (BYTES)": "The alignment that the function gets if it is large enough to be worth it.",
}
_PLACEMENTS = {
    'section "NAME"': "The section of the object file that holds it.",
    'partition "NAME"': "The loadable partition that holds it.",
    "comdat [($NAME)]": "The linker keeps or drops it together with the rest of this group.",
}
_GLOBAL_PROPERTIES = {
    'code_model "MODEL"': "How far from the code the variable may be.",
    "no_sanitize_address": "AddressSanitizer puts no guard around it.",
    "no_sanitize_hwaddress": "HWAddressSanitizer does not tag it.",
    "sanitize_address_dyninit": "AddressSanitizer checks the order in which it is initialised.",
}
_GLOBAL_PREFIXES = {
    "thread_local [(MODEL)]": "Each thread has its own copy.",
    "externally_initialized": "Something outside may change its value before the program starts.",
}
_ADDRESS_IDENTITIES = {
    "unnamed_addr": "Its address means nothing, so it may be merged with an equal one.",
    "local_unnamed_addr": "Its address means nothing within this module.",
}

LINKAGES = {
    "private": "Only this module sees it, and it has no symbol.",
    "internal": "Only this module sees it, as with C's `static`.",
    "external": "Other modules see it. On a variable: it is defined elsewhere.",
    "extern_weak": "It is defined elsewhere, or else its address is null.",
    "available_externally": "It is defined elsewhere. This copy serves inlining, and is not emitted.",
    "linkonce": "Another module's definition may replace it. It may be dropped if unused.",
    "linkonce_odr": "Other modules may have an equivalent definition. The linker keeps at most one.",
    "weak": "Another module's definition may replace it. In `cmpxchg`: it may fail for no reason.",
    "weak_odr": "Other modules may have an equivalent definition. The linker keeps one.",
    "common": "A zeroed variable that merges with others of its name, as C's `int x;` once did.",
    "appending": "The linker joins the arrays of this name.",
}
VISIBILITIES = {
    "default": "Other libraries see the symbol, and on ELF may replace it.",
    "hidden": "Other libraries do not see the symbol.",
    "protected": "Other libraries see the symbol, but cannot replace it.",
}
_BINDINGS = {
    "dso_local": "The symbol resolves within the same executable or library.",
    "dso_preemptable": "The symbol may resolve to another library's definition.",
    "dllimport": "It is reached through a pointer that a DLL provides.",
    "dllexport": "This DLL exports it.",
}

_CONVENTIONS_OF = {
    "x86": "x86_stdcallcc x86_fastcallcc x86_thiscallcc x86_vectorcallcc x86_regcallcc x86_intrcc "
    "x86_64_sysvcc win64cc intel_ocl_bicc cfguard_checkcc",
    "ARM": "arm_apcscc arm_aapcscc arm_aapcs_vfpcc",
    "AArch64": "aarch64_vector_pcs aarch64_sve_vector_pcs aarch64_sme_preservemost_from_x0 "
    "aarch64_sme_preservemost_from_x1 aarch64_sme_preservemost_from_x2",
    "AMD GPUs": "amdgpu_vs amdgpu_ls amdgpu_hs amdgpu_es amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_cs_chain "
    "amdgpu_cs_chain_preserve amdgpu_kernel amdgpu_gfx amdgpu_gfx_whole_wave",
    "NVIDIA GPUs": "ptx_kernel ptx_device",
    "SPIR": "spir_kernel spir_func",
    "RISC-V": "riscv_vector_cc cheriot_compartmentcallcc cheriot_compartmentcalleecc cheriot_librarycallcc",
    "microcontrollers": "msp430_intrcc avr_intrcc avr_signalcc m68k_rtdcc",
    "a virtual machine": "webkit_jscc hhvmcc hhvm_ccc graalcc",
}
_CONVENTIONS = {
    "ccc": "C's calling convention, which is the default.",
    "fastcc": "A calling convention for speed, which follows no ABI.",
    "coldcc": "A calling convention that saves the caller work, for calls that seldom happen.",
    "tailcc": "A calling convention in which every call in tail position becomes a jump.",
    "swiftcc": "Swift's calling convention.",
    "swifttailcc": "Swift's calling convention, with guaranteed tail calls.",
    "ghccc": "The Glasgow Haskell Compiler's calling convention: everything in registers, none saved.",
    "anyregcc": "A patch point's calling convention: the arguments are in any registers.",
    "preserve_mostcc": "A calling convention in which the callee saves nearly all general registers.",
    "preserve_allcc": "A calling convention in which the callee saves the vector registers too.",
    "preserve_nonecc": "A calling convention in which the callee saves no register.",
    "cxx_fast_tlscc": "The calling convention of the accessors of C++ thread-local variables.",
    "riscv_vls_cc (BITS)": "RISC-V's calling convention for vectors of a fixed length.",
    "cc N": "A calling convention by its number.",
    **{
        name: f"A calling convention for {target}."
        for target, names in _CONVENTIONS_OF.items()
        for name in names.split()
    },
}

ATTRIBUTES: dict[str, AttributeSpec] = {
    **_group(_P.PARAMETER, _POINTER_PARAMETERS, "pointer"),
    **_group(_P.PARAMETER, _PARAMETERS),
    **_group(_P.PARAMETER, {"allocalign": "The allocator aligns its result to this argument."}, "integers"),
    **_group(_VALUE, _POINTER_VALUES, "pointer"),
    **_group(_VALUE, {"nonnull": "The pointer is poison if it is null."}, "pointers"),
    **_group(_VALUE, _INTEGER_VALUES, "integers"),
    **_group(_VALUE, {"nofpclass (CLASSES)": "The value is poison if it is of such a class."}, "floats"),
    **_group(_VALUE, _VALUES),
    **_group(
        _VALUE | _P.FUNCTION | _P.PROPERTY, {"align N": "The address is a multiple of N bytes."}, "pointers"
    ),
    **_group(_VALUE | _P.FUNCTION, {"alignstack (BYTES)": "The stack is aligned to so many bytes."}),
    **_group(_P.PARAMETER | _P.FUNCTION, _ACCESSES, "pointer"),
    **_group(_P.PARAMETER | _P.FUNCTION, {"nofree": "No memory that existed before the call is freed."}),
    **_group(_P.FUNCTION, _FUNCTIONS),
    **_group(_P.FUNCTION | _P.PROPERTY, {"sanitize_memtag": "Its memory is tagged, for ARM's MTE."}),
    **_group(_P.HEADER, _HEADER_PROPERTIES),
    **_group(_P.HEADER | _P.PROPERTY, _PLACEMENTS),
    **_group(_P.HEADER | _P.GLOBAL, _ADDRESS_IDENTITIES),
    **_group(_P.HEADER | _P.GLOBAL | _P.CALL, {"addrspace (N)": "The address space. The default is 0."}),
    **_group(_P.PROPERTY, _GLOBAL_PROPERTIES),
    **_group(_P.GLOBAL, _GLOBAL_PREFIXES),
    **_group(_P.LINKAGE, {**LINKAGES, **VISIBILITIES, **_BINDINGS}),
    **_group(_P.CONVENTION, _CONVENTIONS),
}

_CLASSES = {"inf": "infinity", "norm": "a normal number", "sub": "a subnormal number", "zero": "zero"}
ARGUMENT_WORDS: dict[str, dict[str, str]] = {
    "memory": {
        "none": "neither read nor written",
        "read": "only read",
        "write": "only written",
        "readwrite": "read and written",
        "argmem": "what its pointer arguments point to",
        "inaccessiblemem": "state that this module cannot reach",
        "errnomem": "`errno`",
        **dict.fromkeys(("target_mem", "target_mem0", "target_mem1"), "state that the target defines"),
    },
    "captures": {
        "none": "nothing",
        "address": "its address, as a number",
        "address_is_null": "whether it is null",
        "provenance": "the right to read and write through it",
        "read_provenance": "the right to read through it",
        "ret": "through the returned value",
    },
    "nofpclass": {
        "all": "any number",
        "nan": "a NaN",
        "snan": "a signalling NaN",
        "qnan": "a quiet NaN",
        **_CLASSES,
        **{f"n{name}": f"{words} (negative)" for name, words in _CLASSES.items()},
        **{f"p{name}": f"{words} (positive)" for name, words in _CLASSES.items()},
    },
    "denormal_fpenv": {
        "ieee": "kept",
        "preservesign": "flushed to a zero of the same sign",
        "positivezero": "flushed to +0",
        "dynamic": "as the processor is set at run time",
        "float": "for the type `float`",
    },
    "uwtable": {"sync": "exact at calls", "async": "exact at every instruction"},
    "thread_local": {
        "localdynamic": "used only within its own library",
        "initialexec": "in a library that is loaded at start-up",
        "localexec": "defined and used in the executable",
    },
}
"""The words that may stand in an attribute's parentheses, each with a phrase that explains it."""
