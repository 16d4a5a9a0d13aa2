"""Builds the grammars and the library's C files, on the stable ABI: a wheel serves Python 3.11 and later."""

from pathlib import Path

from setuptools import Extension, setup

STABLE_ABI = ("Py_LIMITED_API", "0x030B0000")


def grammar_extension(sources: Path) -> Extension:
    language = sources.parent.name
    return Extension(
        f"irlens_grammars._{language}",
        sources=["grammars/irlens_grammars/binding.c", *sorted(c.as_posix() for c in sources.glob("*.c"))],
        include_dirs=[sources.as_posix()],
        define_macros=[STABLE_ABI, ("GRAMMAR", language)],
        py_limited_api=True,
    )


def library_extension(source: Path) -> Extension:
    name = ".".join(source.with_suffix("").parts[1:])
    return Extension(name, sources=[source.as_posix()], define_macros=[STABLE_ABI], py_limited_api=True)


setup(
    ext_modules=[
        *map(grammar_extension, sorted(Path("grammars").glob("*/src"))),
        *map(library_extension, sorted(Path("analysis").rglob("*.c"))),
    ],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
