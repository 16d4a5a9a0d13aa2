"""The IDE layer: hover, navigation, completion, code actions and views. Offsets in, plain data out."""
