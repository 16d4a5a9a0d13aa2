"""Navigation in LLZK."""

from irlens.ide.llzk.navigator import LlzkNavigator as create

__all__ = ["create"]
