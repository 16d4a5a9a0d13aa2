"""What an editor asks: byte offsets in, plain data out."""
