"""SVG builders that escape the text from a user's file.

Only presentation attributes are used, since an editor's panel allows no styles. What is drawn in
`currentColor` follows the editor's theme.
"""

import re
from html import escape

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Markup(str):
    """SVG that is escaped already."""


def element(tag: str, *children: str, **attributes: str | float | None) -> Markup:
    """Plain strings are escaped. `font_size` gives `font-size`, `class_` gives `class`; None is left out."""
    listed = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{_escaped(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    content = "".join(child if isinstance(child, Markup) else _escaped(child) for child in children)
    return Markup(f"<{tag}{listed}>{content}</{tag}>" if content else f"<{tag}{listed}/>")


def picture(width: float, height: float, *children: str) -> Markup:
    """A whole SVG file, dark on white."""
    return element(
        "svg",
        element("rect", class_="background", fill="#fff", width="100%", height="100%"),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"0 0 {_escaped(width)} {_escaped(height)}",
        color="#1f2328",
        fill="currentColor",
        font_family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace",
        font_size=12,
    )


def _escaped(value: str | float) -> str:
    if isinstance(value, str):
        return escape(_NOT_IN_XML.sub("\ufffd", value))
    return str(round(value, 1)).removesuffix(".0")
