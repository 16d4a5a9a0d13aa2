"""The large files that the benchmarks measure. Needs clang-22, llvm-22 and libstb-dev.

`python benchmarks/inputs.py FOLDER` writes them out.
"""

import random
import subprocess
import sys
from pathlib import Path

STB = """
#define STB_IMAGE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_truetype.h>
"""
UNOPTIMISED = "-O0 -Xclang -disable-O0-optnone -fno-discard-value-names"
FELT = '!felt.type<"koalabear">'


def module(folder, flags=UNOPTIMISED, name="module.ll"):
    """The stb headers as clang compiles them."""
    command = ["clang-22", "-S", "-emit-llvm", "-w", *flags.split(), "-x", "c", "-", "-o", folder / name]
    subprocess.run(command, input=STB, text=True, check=True)
    return folder / name


def linked_copies(path, size=60_000_000):
    """One module of about `size` bytes, from renamed copies of the one at `path`."""
    text = path.read_text()
    copies = [path.with_name(f"copy{number}.ll") for number in range(-(-size // len(text)))]
    for number, copy in enumerate(copies):
        copy.write_text(text.replace("@stb", f"@stb{number}"))
    subprocess.run(["llvm-link-22", "-S", *copies, "-o", path.with_name("linked.ll")], check=True)
    for copy in copies:
        copy.unlink()
    return path.with_name("linked.ll")


def circuit(folder, name="circuit.llzk", *, members=2000, is_generic=False, has_locations=False):
    """A flat circuit, as zkVM front ends print them: each member is a polynomial in earlier ones.

    `is_generic` writes the same ops in MLIR's generic form, which MLIR's own tools read without LLZK.
    """
    rng, locations = random.Random(0), []
    members_text, compute, constrain, values = [], [], [], ["%in"]

    def arithmetic(result, left, right):
        kind, location = rng.choice(["add", "mul", "mul", "sub"]), ""
        if has_locations:
            location = f" loc(#loc{len(locations)})"
            locations.append(f'#loc{len(locations)} = loc("chip.rs":{len(locations) + 1}:1)\n')
        if is_generic:
            return f'{result} = "felt.{kind}"({left}, {right}) : (!F, !F) -> !F{location}'
        return f"{result} = felt.{kind} {left}, {right} : !F, !F{location}"

    for number in range(members):
        member, last = f"cell_{number}", values[-1]
        for step in range(4):
            operands = last, rng.choice(values[-50:])
            last = f"%t{number}_{step}"
            compute.append(arithmetic(last if step < 3 else f"%{member}", *operands))
            constrain.append(compute[-1].replace(f"%{member}", last))
        values.append(f"%{member}")
        if is_generic:
            members_text.append(f'"struct.member"() <{{sym_name = "{member}", type = !F}}> : () -> ()')
            access = f"<{{member_name = @{member}}}>"
            compute.append(f'"struct.writem"(%self, %{member}) {access} : (!S, !F) -> ()')
            constrain.append(f'%{member} = "struct.readm"(%self) {access} : (!S) -> !F')
            constrain.append(f'"constrain.eq"(%{member}, {last}) : (!F, !F) -> ()')
        else:
            members_text.append(f"struct.member @{member} : !F{' {llzk.pub}' * (number == members - 1)}")
            compute.append(f"struct.writem %self[@{member}] = %{member} : !S, !F")
            constrain.append(f"%{member} = struct.readm %self[@{member}] : !S, !F")
            constrain.append(f"constrain.eq %{member}, {last} : !F, !F")
    parts = ["\n      ".join(lines) for lines in (members_text, compute, constrain)]
    body = (_GENERIC if is_generic else _CUSTOM).format(*parts)
    (folder / name).write_text(f"!F = {FELT}\n!S = !struct.type<@Chip>\n{body}{''.join(locations)}")
    return folder / name


_CUSTOM = """module attributes {{llzk.lang}} {{
  struct.def @Chip {{
      {}
    function.def @compute(%in: !F) -> !S {{
      %self = struct.new : !S
      {}
      function.return %self : !S
    }}
    function.def @constrain(%self: !S, %in: !F) {{
      {}
      function.return
    }}
  }}
}}
"""
_GENERIC = """module attributes {{llzk.lang}} {{
  "struct.def"() <{{sym_name = "Chip"}}> ({{
      {}
    "function.def"() <{{sym_name = "compute", function_type = (!F) -> !S}}> ({{
    ^bb0(%in: !F):
      %self = "struct.new"() : () -> !S
      {}
      "function.return"(%self) : (!S) -> ()
    }}) : () -> ()
    "function.def"() <{{sym_name = "constrain", function_type = (!S, !F) -> ()}}> ({{
    ^bb0(%self: !S, %in: !F):
      {}
      "function.return"() : () -> ()
    }}) : () -> ()
  }}) : () -> ()
}}
"""

if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.mkdir(parents=True, exist_ok=True)
    print(circuit(target), module(target), linked_copies(target / "module.ll"), sep="\n")
