"""What the allocators and the common functions of the C library do to memory, as LLVM's TargetLibraryInfo."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from irlens.adt.named_tuple import NamedTuple
from irlens.ir.calls import Attempt, CallEffect, DynamicAllocate, Exit, Product, Read, Write
from irlens.ir.core import UNKNOWN, Op, Value
from irlens.ir.memory import Capture, Copy, Effect, Fill, Place, Step
from irlens.llvm.addresses import place_of
from irlens.llvm.data_layout import DataLayout
from irlens.llvm.string_lengths import measured_length
from irlens.llvm.types import ArrayType, IntType, PointerType

# Each entry is `names: one code for each argument -> result`. Digits are the positions of the arguments
# whose product is a number of bytes.
#
#   -      not looked through              s    a string that is read    S    and that a pointer is kept to
#   r2     that many bytes are read        w2   are written              w    an unknown number is written
#   w=1    the string in argument 1 is     c12  copied from argument 1   f12  filled with argument 1
#          written                         m    moved to the new object  x    the program exits unless it is 0
#   w%1    what the format in argument 1 prints is written
#   print  a format and what it prints     scan a format and where the fields go
#
#   -> new01    a fresh object, or null; `New` never fails; `zero` is cleared
#   -> 0        argument 0;  `0?` that or null, with nothing written
#   -> status   0, or -1 with nothing written
_TABLE = """
malloc valloc: - -> new0
aligned_alloc memalign: - - -> new1
calloc: - - -> zero01
realloc: m - -> new1
reallocarray: m - - -> new12
_Znwm _Znam _Znwj _Znaj ??2@YAPEAX_K@Z ??_U@YAPEAX_K@Z: - -> New0
_ZnwmSt11align_val_t _ZnamSt11align_val_t: - - -> New0
_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t __rust_alloc: - - -> new0
__rust_alloc_zeroed: - - -> zero0
__rust_realloc: m - - - -> new3
free _ZdlPv _ZdaPv: -
_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj: - -
__rust_dealloc: - - -
memcpy memmove: c12 - - -> 0
__memcpy_chk __memmove_chk: c12 - - - -> 0
memset: f12 - - -> 0
__memset_chk: f12 - - - -> 0
bzero explicit_bzero: w1 -
memcmp bcmp: r2 r2 -
strlen puts atoi atol atoll atof strdup getenv system remove unlink: s
strcmp strcasecmp strcoll strspn strcspn fopen rename: s s
fputs: s -
strchr strrchr: S -
strstr strpbrk: S s
strtol strtoul strtoll strtoull __isoc23_strtol __isoc23_strtoul __isoc23_strtoll __isoc23_strtoull: S w -
strtod strtof strtold: S w
strcpy: w=1 s -> 0
strncpy: w2 - - -> 0
strcat: sw s -> 0
strncat: sw - - -> 0
printf: print
fprintf dprintf: - print
sprintf: w%1 print
snprintf: w1 - print
scanf __isoc99_scanf __isoc23_scanf: scan
fscanf __isoc99_fscanf __isoc23_fscanf: - scan
sscanf __isoc99_sscanf __isoc23_sscanf: s scan
fgets: w1 - - -> 0?
getcwd: w1 - -> 0?
fread: w12 - - -
fwrite: r12 - - -
read readlink: - w2 -
pread recv: - w2 - -
write: - r2 -
pwrite send: - r2 - -
stat lstat stat64 lstat64: s w -> status
pipe: w -> status
time: w
error: x - print
error_at_line: x - - - print
"""

_PRINTED = re.compile(rb"%%|%([-+ #0']*)(\*|[0-9]*)(\.\*|\.[0-9]*)?([hlLqjzt]*)(.)", re.DOTALL)
_SCANNED = re.compile(rb"%%|%(\*?)[0-9]*m?[hlLqjzt]*(\[\^?\]?[^]]*\]|.)", re.DOTALL)
_FAILS_ONLY_AT_END = re.compile(rb"\s*%[0-9]*[sc]")  # Any text fits such a first field.
_MAX_FIELDS = 10

Strings = Callable[[Value], bytes | None]


class _Entry(NamedTuple):
    arguments: list[str]
    result: str


def library_effects(
    op: Op, name: str, arguments: Sequence[Value], layout: DataLayout, string: Strings
) -> list[Effect | CallEffect] | None:
    """None for a function that is not known, or whose call does not fit what is known."""
    entry = _entries().get(name) or _declared_allocator(op, len(arguments))
    if entry is None:
        return None
    is_variadic = entry.arguments[-1:] in (["print"], ["scan"])
    if len(arguments) < len(entry.arguments) or (len(arguments) > len(entry.arguments) and not is_variadic):
        return None
    for code, argument in zip(entry.arguments, arguments, strict=False):
        if code != "-" and not isinstance(argument.type, IntType if code == "x" else PointerType):
            return None
    return _Call(op, arguments, layout, string).effects(entry)


@cache
def _entries() -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for line in _TABLE.strip().split("\n"):
        names, _, rest = line.partition(": ")
        codes, _, result = rest.partition(" -> ")
        entries |= dict.fromkeys(names.split(), _Entry(codes.split(), result))
    return entries


def _declared_allocator(op: Op, count: int) -> _Entry | None:
    """A function with the attributes `allockind` and `allocsize`."""
    attributes = op.attributes["function_attributes"]
    kind, size = attributes.get("allockind"), attributes.get("allocsize")
    kinds = kind[0].strip('"').split(",") if isinstance(kind, tuple) and kind else []
    codes = ["m" if "allocptr" in each else "-" for each in op.attributes["argument_attributes"]]
    if "free" in kinds:
        return _Entry(["-"] * count, "")
    positions = size[::2] if isinstance(size, tuple) else ()
    if not positions or not all(len(each) == 1 and each < str(min(count, 9)) for each in positions):
        return None
    if "uninitialized" in kinds or "zeroed" in kinds or ("realloc" in kinds and "m" in codes):
        return _Entry(codes, ("zero" if "zeroed" in kinds else "new") + "".join(positions))
    return None


def _least_printed(format: bytes) -> int:
    """Its plain characters, and one for each number."""
    numbers = [
        precision for _, _, precision, _, kind in _PRINTED.findall(format) if kind and kind in b"diuoxXc"
    ]
    return len(_PRINTED.sub(b"", format)) + numbers.count(b"")


class _Call:
    def __init__(self, op: Op, arguments: Sequence[Value], layout: DataLayout, string: Strings) -> None:
        self._op = op
        self._result = op.results[0] if op.results else None
        self._arguments = arguments
        self._layout = layout
        self._string = string

    def effects(self, entry: _Entry) -> list[Effect | CallEffect]:
        found = [each for at, code in enumerate(entry.arguments) for each in self._argument(at, code)]
        # What is read comes first, since it may be the same memory as is written.
        found.sort(key=lambda effect: not isinstance(effect, Read))
        result, code = self._result, entry.result
        if result is None or not code:
            return found
        if allocates := re.fullmatch(r"(new|New|zero)([0-9]+)", code):
            old = self._arguments[entry.arguments.index("m")] if "m" in entry.arguments else None
            kind, size = allocates[1], self._product(allocates[2])
            return [DynamicAllocate(result, UNKNOWN, size, kind != "New", kind == "zero", old)]
        if code == "0":
            return [*found, Attempt(result, ((self._arguments[0], 0),))]
        writes = tuple(effect for effect in found if isinstance(effect, Write))
        failure, success = (-1, 0) if code == "status" else (0, self._arguments[0])
        reads = (effect for effect in found if not isinstance(effect, Write))
        return [*reads, Attempt(result, ((failure, 0), (success, len(writes))), writes)]

    def _argument(self, position: int, code: str) -> Iterator[Effect | CallEffect]:
        value, place = self._arguments[position], self._place(self._arguments[position])
        if code in ("print", "scan"):
            format, rest = self._string(value), self._arguments[position + 1 :]
            if format is None or b"$" in format:
                yield Read(place, None)
                yield from (Capture(self._place(each).base, may_keep=False) for each in rest)
            else:
                yield from self._printed(format, rest) if code == "print" else self._scanned(format, rest)
            return
        if code[0] in "sS":
            yield Read(place, None)
        if code == "S":
            yield Capture(place.base)
        elif code == "x":
            yield Exit(value)
        elif code.startswith("w="):
            yield from self._copied_string(value, self._arguments[int(code[2])])
        elif code.startswith("w%"):
            if format := self._string(self._arguments[int(code[2])]):
                yield Write(place, (_least_printed(format) + 1,))
            yield self._write_some(value)
        elif code in ("w", "sw"):
            yield self._write_some(value)
        elif code[0] in "rw":
            yield (Read if code[0] == "r" else Write)(place, self._product(code[1:]))
        elif code[0] in "cf":
            other, size = self._arguments[int(code[1])], self._arguments[int(code[2])]
            yield Copy(place, self._place(other), size) if code[0] == "c" else Fill(place, size, other)

    def _copied_string(self, target: Value, source: Value) -> Iterator[Write]:
        place = self._place(target)
        if (text := self._string(source)) is not None:
            yield Write(place, (len(text) + 1,), text + b"\0")
            return
        if length := measured_length(self._op, source):
            yield Write(place._replace(steps=(*place.steps, Step(length, 1))), (1,))
        yield self._write_some(target)

    def _printed(self, format: bytes, arguments: Sequence[Value]) -> Iterator[Effect | CallEffect]:
        rest = iter(arguments)
        for _, width, precision, modifier, kind in _PRINTED.findall(format):
            if kind not in (b"", b"m"):
                *_, value = (next(rest, None) for _ in range(1 + (width + precision).count(b"*")))
                if value and kind == b"s" and not (precision or modifier):
                    yield Read(self._place(value), None)
                elif value and kind == b"n":
                    yield self._write_some(value)

    def _scanned(self, format: bytes, arguments: Sequence[Value]) -> Iterator[Effect | CallEffect]:
        kinds = [kind for is_skipped, kind in _SCANNED.findall(format) if kind and not is_skipped]
        writes = tuple(map(self._write_some, arguments))
        if b"n" in kinds or len(kinds) != len(writes) or len(writes) > _MAX_FIELDS or self._result is None:
            yield from writes
        else:
            counts = range(bool(_FAILS_ONLY_AT_END.match(format)), len(writes) + 1)
            yield Attempt(self._result, ((-1, 0), *zip(counts, counts, strict=True)), writes)

    def _write_some(self, pointer: Value) -> Write:
        """Of a length that is not known, so it may fill the array that the pointer is plainly to."""
        op = pointer.owner
        if isinstance(op, Op) and op.name == "getelementptr" and len(op.operands) == 3:
            type, index = op.attributes["source_type"], op.operands[2].name
            if isinstance(type, ArrayType) and type.count > 1 and index == "0":
                return Write(self._place(pointer), (self._layout.size(type),))
        return Write(self._place(pointer), None)

    def _place(self, pointer: Value) -> Place:
        return place_of(pointer, self._layout)

    def _product(self, positions: str) -> Product:
        return tuple(self._arguments[int(position)] for position in positions)
