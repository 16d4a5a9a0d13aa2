"""The command lines of LLVM's own programs."""

from irlens.workspace.outside_programs import Toolchain

TOOLCHAIN = Toolchain(
    binary_name="LLVM bitcode",
    advice="it comes with LLVM, as in `apt install llvm` or `brew install llvm`",
    disassembler="llvm-dis",
    disassembling=["-", "-o", "-"],
    optimizer="opt",
    optimizer_names=r"^opt(-\d+)?(\.exe)?$",
    verifying=lambda folders: ["-passes=verify", "-disable-output", "-"],
    optimizing=lambda pipeline, folders: [f"-passes={pipeline.strip()}", "-S", "-"],
)
