"""The formats of `irlens check`. Each is a module with `render(report: Report) -> str`."""

from importlib import import_module

from irlens_server.cli.report import Report

FORMATS = ("text", "json", "sarif", "github")


def render(report: Report, name: str) -> str:
    output: str = import_module(f"{__name__}.{name}").render(report)
    return output
