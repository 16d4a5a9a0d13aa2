"""The parser of one op, alias or block label. The grammar has found where it starts and ends."""
