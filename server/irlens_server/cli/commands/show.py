"""Print what an analysis knows about a file."""

from argparse import Namespace

from irlens_server.cli import topics
from irlens_server.cli.inputs import chosen_functions, load_named_document, load_valid_document
from irlens_server.cli.terminal import emit

TOPICS = topics


def run(arguments: Namespace) -> int:
    if hasattr(arguments.topic, "show_file"):
        output = arguments.topic.show_file(load_named_document(arguments), arguments)
    else:
        document = load_valid_document(arguments)
        output = arguments.topic.show(document, chosen_functions(document, arguments.function), arguments)
    emit(output if not output or output.endswith("\n") else output + "\n")
    return 0
