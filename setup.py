"""Builds one extension per grammar, on the stable ABI, so that a wheel serves Python 3.11 and later."""

from pathlib import Path

from setuptools import Extension, setup


def grammar_extension(sources: Path) -> Extension:
    language = sources.parent.name
    return Extension(
        f"irlens_grammars._{language}",
        sources=["grammars/irlens_grammars/binding.c", *sorted(c.as_posix() for c in sources.glob("*.c"))],
        include_dirs=[sources.as_posix()],
        define_macros=[("Py_LIMITED_API", "0x030B0000"), ("GRAMMAR", language)],
        py_limited_api=True,
    )


setup(
    ext_modules=[grammar_extension(sources) for sources in sorted(Path("grammars").glob("*/src"))],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
