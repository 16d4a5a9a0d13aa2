"""Union-find: disjoint sets, with path compression."""

from collections.abc import Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class UnionFind(Generic[T]):
    def __init__(self, members: Iterable[T] = ()) -> None:
        self._parents = {member: member for member in members}

    def find(self, member: T) -> T:
        """What stands for the member's set. Anything that was never joined stands for itself."""
        root = member
        while (parent := self._parents.get(root, root)) is not root:
            root = parent
        while member is not root:
            self._parents[member], member = root, self._parents[member]
        return root

    def join(self, kept: T, other: T) -> None:
        kept = self.find(kept)
        self._parents[self.find(other)] = self._parents[kept] = kept

    def leaders(self) -> dict[T, T]:
        """`find` of each member."""
        return {member: self.find(member) for member in self._parents}
