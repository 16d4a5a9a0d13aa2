"""What `pod-to-scalar` and `array-to-scalar` share.

Each function concerned is copied into a `draft`. `plan` decides which of its values are split, `splitter`
replaces them by their leaves, `cleanup` removes what turns out to be needless, and `commit` hands the
difference to the rewriter. Until then nothing has changed, so `driver` can start again without a type that
proves impossible to split.
"""
