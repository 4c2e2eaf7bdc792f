"""scrubline audit: measure what a table or a model gives away."""

import argparse

from scrubline.cli import audit_data, audit_model

_SUBJECTS = {
    "data": (audit_data, "measure how well a table's people can be re-identified"),
    "model": (audit_model, "attack a model: membership, extraction, attributes and inversion"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(metavar="data|model", dest="subject", required=True)
    for name, (module, summary) in _SUBJECTS.items():
        description = f"{summary.capitalize()}."
        module.add_arguments(commands.add_parser(name, help=summary, description=description, allow_abbrev=False))


def main(args: argparse.Namespace) -> int:
    return _SUBJECTS[args.subject][0].main(args)
