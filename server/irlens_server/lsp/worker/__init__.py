"""The process in which everything slow runs.

isl cannot be interrupted, and nothing slow may share the interpreter lock with a hover. The worker keeps its
own copy of each open document, from the same edits, so it can be killed and replaced at any time.
`handle` is the server's side; `process`, `messages` and `jobs` run in the worker and never import pygls.
"""
