"""scrubline audit model: attack a model, and say what it gives away."""

import argparse
import textwrap
from pathlib import Path
from typing import Any

from scrubline.audit.settings import Settings
from scrubline.cli import options
from scrubline.cli.flags import add_flags, from_flags
from scrubline.errors import UsageError
from scrubline.models.runtime import runtime

_FOR_SCORES = {"label", "epsilon", "delta", "seed"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="?",
        metavar="MODEL",
        help="a folder from `scrubline train`, a Hugging Face model, or a .skops, .pt2, .pt, .joblib or .pkl file",
    )
    parser.add_argument("--members", metavar="INPUT", help="records that the model was trained on")
    parser.add_argument("--non-members", metavar="INPUT", help="records of the same kind that it never saw")
    parser.add_argument("--scores", metavar="FILE", help="in place of a model: rows with member, and score or loss")
    parser.add_argument("--html", metavar="FILE", help="also write the result as a page")
    parser.add_argument("--report-to", metavar="OUT", help="also add the result to this output's report")
    parser.add_argument("--offline", action="store_true", help="never contact the model hub")
    options.add_key(parser)
    options.add_json(parser)
    add_flags(parser, Settings)


def main(args: argparse.Namespace) -> int:
    runtime.offline = args.offline
    key = _report_key(args)
    if args.html and not Path(args.html).parent.is_dir():
        raise UsageError("--html: its folder does not exist")
    result = _audit(args, from_flags(args, Settings).model_dump(exclude_unset=True))
    if args.json:
        options.print_json(result)
    else:
        _print(result)
    page = {part: result[part] for part in ("title", "summary", "warnings", "tables", "charts")}
    if args.html:
        from scrubline.provenance.report import render_result

        Path(args.html).write_text(render_result(page), encoding="utf-8")
    if key:
        from scrubline.provenance.results import save_result

        save_result(args.report_to, key, "audit-" + result["subject"].replace(" ", "-"), page)
    return 3 if result["attacks"].get("membership", {}).get("claim", {}).get("contradicted") else 0


def _audit(args: argparse.Namespace, settings: dict[str, Any]) -> dict[str, Any]:
    from scrubline import audit

    if args.scores:
        if args.model or args.members or args.non_members or settings.keys() - _FOR_SCORES:
            raise UsageError(
                "--scores stands for the model and its records, and takes only --label, --epsilon and --delta"
            )
        return audit.audit_scores(args.scores, **settings)
    if not (args.model and args.members):
        raise UsageError("give MODEL with --members and --non-members, or --scores")
    return audit.audit_model(args.model, args.members, args.non_members, **settings)


def _report_key(args: argparse.Namespace) -> bytes | None:
    """Checked first, since an audit can take hours."""
    if not args.report_to:
        return None
    from scrubline.keyfile import read_key
    from scrubline.keys import Keys
    from scrubline.provenance.output import Output

    key = read_key(args.key_file)
    Output(args.report_to, Keys(key)).manifest()
    return key


def _print(result: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    paragraphs = [result["title"], *result["summary"], *(f"Warning: {line}" for line in result["warnings"])]
    print("\n\n".join(textwrap.fill(paragraph, 110) for paragraph in paragraphs), end="\n\n")
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = console.width if console.is_terminal else 120
    for table in result["tables"]:
        shown = Table(*table["columns"], title=table["title"], title_justify="left", box=box.SIMPLE_HEAD)
        for row in table["rows"]:
            shown.add_row(*map(str, row))
        console.print(shown)
