"""Scalar replacement of aggregates: what `pod-to-scalar` and `array-to-scalar` share.

`plan` decides which values of a function are split, `splitter` replaces them by their leaves, and `cleanup`
removes what turns out to be needless. If a type proves impossible to split, `module` starts again without it.
"""
