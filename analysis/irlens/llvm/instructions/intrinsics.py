"""The signatures of the common intrinsics, which include all whose operands the analyses read."""

import re
from functools import lru_cache

from irlens.llvm.types import (
    I1,
    FloatType,
    FunctionType,
    IntType,
    LLVMType,
    PointerType,
    StructType,
    scalar_of,
    shaped_like,
)

# `int` and `ptr` stand for any of their kind. In one signature each `T` is the same integer type and
# each `F` the same floating-point type, or a vector of that. Later signatures are those of older versions.
_SIGNATURES = {
    r"(memcpy|memmove)(\.inline)?": ("void (ptr, ptr, int, i1)", "void (ptr, ptr, int, i32, i1)"),
    r"memset(\.inline)?": ("void (ptr, i8, int, i1)", "void (ptr, i8, int, i32, i1)"),
    r"lifetime\.(start|end)": ("void (ptr)", "void (i64, ptr)"),
    r"va_(start|end)": ("void (ptr)",),
    r"va_copy": ("void (ptr, ptr)",),
    r"assume": ("void (i1)",),
    r"trap|debugtrap|donothing": ("void ()",),
    r"ctpop|bswap|bitreverse": ("T (T)",),
    r"ct[lt]z": ("T (T, i1)", "T (T)"),
    r"abs": ("T (T, i1)",),
    r"expect|[su](min|max)|[su](add|sub|shl)\.sat": ("T (T, T)",),
    r"fsh[lr]": ("T (T, T, T)",),
    r"[su](add|sub|mul)\.with\.overflow": ("{T;i1} (T, T)",),
    r"fabs|sqrt|floor|ceil|trunc|rint|nearbyint|round(even)?|sin|cos|(exp|log)(2|10)?": ("F (F)",),
    r"pow|copysign|(min|max)(num|imum)": ("F (F, F)",),
    r"fma|fmuladd": ("F (F, F, F)",),
}
_TYPE_SUFFIXES = r"(\.(p[0-9]\w*|((nx)?v[0-9]+)?(i|f|bf|ppcf)[0-9]+))*"
_EXPLANATIONS = {"T": ", for an integer type T", "F": ", for a floating-point type F"}


def check_signature(intrinsic: str, type: FunctionType) -> None:
    """Raises `ValueError`. An intrinsic that is not listed may have any type."""
    signatures = _signatures_of(intrinsic)
    if signatures and not any(_fits(signature, type) for signature in signatures):
        wanted = signatures[0].replace("{T;i1}", "{ T, i1 }")
        explanation = _EXPLANATIONS.get(wanted.lstrip("{ ")[0], "")
        raise ValueError(f"this intrinsic is {wanted}{explanation}; not {type}")


@lru_cache(maxsize=1024)
def _signatures_of(intrinsic: str) -> tuple[str, ...]:
    family = re.sub(rf"{_TYPE_SUFFIXES}\Z", "", intrinsic, count=1)
    return next((found for names, found in _SIGNATURES.items() if re.fullmatch(names, family)), ())


def _fits(signature: str, type: FunctionType) -> bool:
    words, parts = re.findall(r"[^ (),]+", signature), (type.result, *type.parameters)
    return (
        len(words) == len(parts)
        and not type.is_variadic
        and all(_is_a(word, part, parts[:2][-1]) for word, part in zip(words, parts, strict=True))
    )


def _is_a(word: str, type: LLVMType, first_parameter: LLVMType) -> bool:
    if word == "{T;i1}":
        fields = (first_parameter, shaped_like(first_parameter, I1))
        return isinstance(type, StructType) and type.fields == fields
    if word in ("T", "F"):
        return type is first_parameter and isinstance(scalar_of(type), IntType if word == "T" else FloatType)
    if word in ("int", "ptr"):
        return isinstance(type, IntType if word == "int" else PointerType)
    return str(type) == word
