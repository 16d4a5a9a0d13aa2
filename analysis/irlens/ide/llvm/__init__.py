"""Navigation in LLVM IR."""

from irlens.ide.llvm.navigator import LLVMNavigator as create

__all__ = ["create"]
