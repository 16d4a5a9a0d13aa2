"""Navigation in LLVM IR."""

from irlens.ide.languages.llvm.navigator import LLVMNavigator as create

__all__ = ["create"]
