"""The verifier: the rules that `llzk-opt` enforces, in three stages by what they need to know.

- `local/`: an op's own text. Checked once, when its form is read; a form that fails is not `is_sound`.
- `uses.py`, `calls.py`, `definitions.py`, `contracts.py`: the definitions around it, as `lookups.py` gives
  them. Checked once for each form in a function.
- `structure.py`: the ops around it. Checked for each op of the few kinds that have such rules.

`walk.py` runs the last two. An op gets one finding at most, and none if it or what it names is broken.
"""
