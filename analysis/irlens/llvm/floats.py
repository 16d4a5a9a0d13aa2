"""Floating-point literals that are written as bits."""

import re
from decimal import Context
from fractions import Fraction

BITS_LITERAL = r"(f?)0x([KLMHR]?)([0-9a-fA-F]+)"
TYPES_BY_LETTER = {"K": "x86_fp80", "L": "fp128", "M": "ppc_fp128", "H": "half", "R": "bfloat"}

# The bits of the exponent, and of the significand as it is stored.
_FORMATS = {"half": (5, 10), "bfloat": (8, 7), "float": (8, 23), "double": (11, 52), "x86_fp80": (15, 64)}
_FORMATS |= {"fp128": (15, 112)}


def value_of_bits(text: str, type: str) -> Fraction | float | None:
    """What the literal of a value of this type stands for. None if it is no such literal."""
    match = re.fullmatch(BITS_LITERAL, text)
    if match is None:
        return None
    is_own_format, letter, digits = match.groups()
    layout = type if is_own_format else TYPES_BY_LETTER.get(letter, "double")
    if layout not in _FORMATS:
        return None
    exponent_bits, stored_bits = _FORMATS[layout]
    bits = int(digits[16:] + digits[:16] if letter == "L" else digits, 16)  # the low half comes first
    sign, exponent = divmod(bits >> stored_bits, 1 << exponent_bits)
    fraction_bits = stored_bits - (layout == "x86_fp80")
    fraction = bits % (1 << fraction_bits)
    if exponent == (1 << exponent_bits) - 1:
        return float("nan" if fraction else "-inf" if sign else "inf")
    power = max(exponent, 1) - (1 << exponent_bits - 1) + 1 - fraction_bits
    return (fraction + (bool(exponent) << fraction_bits)) * Fraction(2) ** power * (-1 if sign else 1)


def decimal(number: Fraction | float, type: str) -> str:
    """With enough digits to tell it from its neighbours in the type."""
    if isinstance(number, float):
        return str(number)
    stored_bits = _FORMATS.get(type, _FORMATS["double"])[1]
    for digits in range(1, 40):
        rounded = Context(digits).divide(number.numerator, number.denominator)
        if abs(Fraction(rounded) - number) * 2 ** (stored_bits + 2) <= abs(number):
            break
    return f"{rounded:f}" if -7 < rounded.adjusted() < 21 else f"{rounded:e}"
