"""The data layouts of the common target triples, for a file that names its target and no layout."""

import re

_X86 = "p270:32:32-p271:32:32-p272:64:64-i128:128"
_X86_64 = f"{_X86}-i64:64-f80:128-n8:16:32:64"
_X86_32 = f"{_X86}-p:32:32-n8:16:32"
_AARCH64 = f"{_X86}-i64:64-n32:64"
_AARCH64_ELF = f"{_AARCH64}-i8:8:32-i16:16:32"
_AAPCS = "p:32:32-i64:64-v128:64:128-a:0:32-n32"
_APCS = "p:32:32-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32"
_ILP32 = "p:32:32-i64:64-n32"
_LP64 = "i64:64-i128:128-n32:64"
_WASM = f"{_LP64}-p10:8:8-p20:8:8-ni:1:10:20"
_MIPS = "i8:8:32-i16:16:32"
_NVPTX = "p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
_GPU_VECTORS = "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
_ARM = r"(arm|thumb)(eb)?(v\d[\w.]*)?"
_WINDOWS = r"-[^-]*-(windows|win32)[^-]*"
_BIG_ENDIAN = r"aarch64_be|(arm|thumb)(eb.*|v.*eb)|(powerpc|ppc)(64)?|mips(64)?|s390x|sparc(v9|64)?|bpfeb"

# The first pattern that matches the whole triple counts. LLVM's tools disagree on those that give None:
# `opt` reads a triple by position, while front ends first put its parts in order.
_LAYOUTS: tuple[tuple[str, str | None], ...] = (
    (r"[^-]*(-[^-]*)?-[^-]*(x32|ilp32|abin32)|i.86-(.*-)?(mingw|cygwin|elfiamcu).*|i.86-win.*", None),
    (r"(x86_64h?|amd64)-.*x32", f"{_X86_64}-p:32:32"),
    (r"(x86_64h?|amd64)(-.*)?", _X86_64),
    (rf"i[3-6]86{_WINDOWS}(-msvc.*|-elf)?", f"{_X86_32}-i64:64-f80:128-a:0:32"),
    (rf"i[3-6]86{_WINDOWS}-(gnu|cygnus|itanium)", f"{_X86_32}-i64:64-f80:32-a:0:32"),
    (r"i[3-6]86-apple-(darwin|macos|ios|watchos|tvos).*", f"{_X86_32}-f64:32:64-f80:128"),
    (r"i[3-6]86(?!.*-(apple|win))(-.*)?", f"{_X86_32}-f64:32:64-f80:32"),
    (r"(arm64|aarch64)_32-apple-.*", f"{_AARCH64}-p:32:32"),
    (rf"(arm64(ec?)?|aarch64)(-apple-(?!none).*|{_WINDOWS}.*)", _AARCH64),
    (r"aarch64(_be)?-.*ilp32", f"{_AARCH64_ELF}-p:32:32"),
    (r"(arm64|aarch64(_be)?)(-.*)?", _AARCH64_ELF),
    (r"(arm|thumb)v7k-apple-watchos.*", "p:32:32-i64:64-a:0:32-n32"),
    (r"(arm|thumb)(v[67]s?)?-apple-(ios|darwin)[\d.]*", _APCS),
    (r"(arm|thumb)v[67]e?m-apple-.*", _AAPCS),
    (rf"{_ARM}(?!.*-(apple|macho|netbsd[\d.]*$))(-.*)?", _AAPCS),
    (r"(riscv32|loongarch32|(powerpc|ppc)(le)?)(?!.*-(aix|darwin))(-.*)?", _ILP32),
    (r"(riscv64|loongarch64|bpfe[lb]|sparc(v9|64)|(powerpc|ppc)64(le)?)(?!.*-(aix|darwin|lv2))(-.*)?", _LP64),
    (r"sparc(-.*)?", f"{_ILP32}-i128:128-f128:64"),
    (r"wasm32-.*-emscripten.*", f"{_WASM}-p:32:32-f128:64"),
    (r"wasm32(-.*)?", f"{_WASM}-p:32:32"),
    (r"wasm64(?!.*-emscripten)(-.*)?", _WASM),
    (r"mips(el)?(?!.*abi(n32|64))(-.*)?", f"{_MIPS}-{_ILP32}"),
    (r"mips64(el)?-.*abin32", f"{_MIPS}-{_LP64}-p:32:32"),
    (r"mips64(el)?(-.*)?", f"{_MIPS}-{_LP64}"),
    (r"s390x(?!.*-zos)(-.*)?", "i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"),
    (r"nvptx64(-.*)?", _NVPTX),
    (r"nvptx(-.*)?", f"{_NVPTX}-p:32:32-p7:32:32"),
    (
        r"(amdgcn|amdgpu[\w.]*)(-.*)?",
        "p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-"
        f"{_GPU_VECTORS}-v2048:2048-n32:64-A5-G1-ni:7:8:9",
    ),
    (r"spirv?64(?!-amd|-intel)(-.*)?", f"{_GPU_VECTORS}-n8:16:32:64-G1"),
    (r"avr(-.*)?", "P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16-a:8"),
    (r"msp430(-.*)?", "p:16:16-i32:16-i64:16-f32:16-f64:16-a:8-n8:16"),
)


def layout_of_triple(triple: str) -> str | None:
    """As far as it bears on sizes, offsets and address spaces. None for a target that is not listed."""
    layout = next((layout for pattern, layout in _LAYOUTS if re.fullmatch(pattern, triple)), None)
    return f"E-{layout}" if layout and re.fullmatch(_BIG_ENDIAN, triple.partition("-")[0]) else layout
