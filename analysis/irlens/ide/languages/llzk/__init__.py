"""Navigation in LLZK."""

from irlens.ide.languages.llzk.navigator import LlzkNavigator as create

__all__ = ["create"]
