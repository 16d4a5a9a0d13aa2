"""The rewriter, through which every pass changes IR. It prints only what changed."""

from irlens.passes.rewriter.changes import Point, after, at_end, at_start, before
from irlens.passes.rewriter.rewriter import Rewriter

__all__ = ["Point", "Rewriter", "after", "at_end", "at_start", "before"]
