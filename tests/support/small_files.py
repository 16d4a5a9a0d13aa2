"""Small files for the tests of the command line."""

CLEAN = """\
module attributes {llzk.lang} {
  function.def @square(%value: !felt.type) -> !felt.type {
    %product = felt.mul %value, %value : !felt.type, !felt.type // déjà vu
    function.return %product : !felt.type
  }
}
"""
MISSPELLED = CLEAN.replace("%value, %value", "%value, %valeu")
"""Has an `undefined-name` on line 3, whose unsafe fix gives `CLEAN`."""

FORMS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be, unmarked": lambda text: text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}
"""Ways in which a text gets saved."""
