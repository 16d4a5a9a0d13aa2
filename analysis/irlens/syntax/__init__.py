"""Text, positions and incremental parsing. Every offset in irlens counts bytes of UTF-8."""
