"""The kinds of metadata that may be attached, the properties of loops, and the named metadata."""

from irlens.adt.named_tuple import NamedTuple


class AttachmentSpec(NamedTuple):
    summary: str
    owners: tuple[str, ...] = ()
    """The opcodes that it may be attached to. Empty if LLVM does not restrict them."""


_CALLS = ("call", "invoke", "callbr")
_A = AttachmentSpec

ATTACHMENTS = {
    "dbg": _A("The place in the source program."),
    "tbaa": _A(
        "Type-based alias analysis: accesses of unrelated types do not overlap.",
        ("load", "store", "call", "va_arg", "atomicrmw", "cmpxchg"),
    ),
    "tbaa.struct": _A("The offset, size and `!tbaa` tag of each field that a `memcpy` moves."),
    "alias.scope": _A("The scopes that the access belongs to."),
    "noalias": _A("The scopes whose accesses this one does not overlap."),
    "noalias.addrspace": _A("Ranges of address spaces that the access is not in."),
    "range": _A("The value is poison unless it lies in one of these intervals.", ("load", "call", "invoke")),
    "nonnull": _A("The loaded pointer is poison if it is null.", ("load",)),
    "noundef": _A("It is undefined behaviour if the loaded value is poison or has an undefined bit."),
    "nofpclass": _A("The loaded number is poison if it is of one of these classes."),
    "align": _A("The loaded pointer is poison unless it is a multiple of this.", ("load",)),
    "dereferenceable": _A("So many bytes can be read through the pointer.", ("load", "inttoptr")),
    "dereferenceable_or_null": _A("The pointer is null, or so many bytes can be read.", ("load", "inttoptr")),
    "nofree": _A("What the pointer points to is never freed."),
    "captures": _A("What a store lets others keep of the stored pointer."),
    "invariant.load": _A("The memory holds the same value wherever it can be read."),
    "invariant.group": _A("Such accesses through the same pointer see the same value.", ("load", "store")),
    "nontemporal": _A("The memory will not be used again soon, so it need not be cached."),
    "fpmath": _A("The error that the result may have, in units of the last place."),
    "mmra": _A("Tags that limit which atomic operations this one is ordered with."),
    "prof": _A("How often each way was taken, or a function was entered."),
    "unpredictable": _A("The processor cannot predict this branch."),
    "make.implicit": _A("This null check may be left to a trap."),
    "irr_loop": _A("How often this header of an irreducible loop ran."),
    "llvm.loop": _A("The properties of the loop that this branch closes."),
    "llvm.access.group": _A("The groups that the access is in, for `llvm.loop.parallel_accesses`."),
    "llvm.mem.parallel_loop_access": _A("The access depends on no other iteration of these loops."),
    "llvm.preserve.access.index": _A("The source type of an access that BPF may relocate."),
    "callees": _A("The functions that this indirect call may reach."),
    "callee_type": _A("The type identifiers of the functions that this indirect call may reach."),
    "callback": _A("Which argument the function calls, and with which of the others."),
    "callgraph": _A("The function's type identifier, for the call graph section."),
    "memprof": _A("The call stacks of this allocation, and how its memory was used.", _CALLS),
    "callsite": _A("This call's part of the stacks in a memory profile.", _CALLS),
    "alloc_token": _A("The type that this call allocates."),
    "heapallocsite": _A("The source type that this call allocates."),
    "srcloc": _A("Where the inline assembly is in the source, for its error messages."),
    "annotation": _A("Strings that remarks report this instruction under."),
    "nosanitize": _A("Sanitizers leave this instruction alone."),
    "func_sanitize": _A("The signature and type that `-fsanitize=function` checks."),
    "kcfi_type": _A("The hash of the function's type, which indirect calls check."),
    "pcsections": _A("The sections that list this address."),
    "DIAssignID": _A("Ties the store to the `#dbg_assign` records with the same identifier."),
    "coro.outside.frame": _A("The alloca stays out of the coroutine's frame."),
    "type": _A("An offset into the global, and the type identifier that the address there has."),
    "vcall_visibility": _A("How far the calls through this virtual table can be seen."),
    "absolute_symbol": _A("The range that the symbol's address lies in."),
    "associated": _A("The linker keeps the global only as long as this other one."),
    "implicit.ref": _A("The linker keeps this other global as long as this one."),
    "exclude": _A("The global's section is left out of the linked program."),
    "section_prefix": _A("A prefix for its section's name, such as `hot`."),
}

LOOP_PROPERTIES = {
    "mustprogress": "must end, or keep doing something that can be observed",
    "disable_nonforced": "gets only the transformations that are asked for",
    "parallel_accesses": "has no dependence between iterations in these access groups",
    "estimated_trip_count": "is expected to run this often",
    "isvectorized": "has been vectorised, or left over by that",
    "isdistributed": "has been split into several loops",
    "peeled.count": "has had so many iterations peeled off",
    "vectorize.enable": "is to be vectorised",
    "vectorize.width": "is to be vectorised with so many elements",
    "vectorize.predicate.enable": "is to be vectorised with masks instead of a remainder loop",
    "vectorize.scalable.enable": "is to be vectorised with scalable vectors",
    "interleave.count": "is to have so many iterations interleaved",
    "unroll.enable": "is to be unrolled",
    "unroll.disable": "is not to be unrolled",
    "unroll.full": "is to be unrolled completely",
    "unroll.count": "is to be unrolled so many times",
    "unroll.runtime.disable": "is not to be unrolled by a count that is known only at run time",
    "unroll_and_jam.enable": "is to be unrolled, with the copies of its inner loop fused",
    "unroll_and_jam.disable": "is not to be unrolled and jammed",
    "unroll_and_jam.count": "is to be unrolled and jammed so many times",
    "distribute.enable": "is to be split into several loops",
    "licm_versioning.disable": "is not to be copied for the sake of hoisting",
    "pipeline.disable": "is not to be software-pipelined",
}
"""Each follows `llvm.loop.`, and completes "the loop ..."."""

NAMED_METADATA = {
    "llvm.module.flags": "Settings of the whole module, each with a rule for merging it when linking.",
    "llvm.ident": "The compilers that made the module.",
    "llvm.commandline": "The command lines that made the module.",
    "llvm.dbg.cu": "The compile units of the debug information.",
    "llvm.linker.options": "Options for the linker.",
    "llvm.dependent-libraries": "Libraries that the linker should add.",
    "llvm.errno.tbaa": "The `!tbaa` tags under which `errno` may be accessed.",
}
