import argparse
from dataclasses import asdict

from scrubline.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT")
    options.add_key(parser)
    options.add_json(parser)


def main(args: argparse.Namespace) -> int:
    from scrubline.keyfile import read_key
    from scrubline.provenance.verify import own_key_for, verify

    verdict = verify(args.out, read_key(args.key_file) if args.key_file else own_key_for(args.out))
    if args.json:
        options.print_json({"ok": verdict.ok, **asdict(verdict)})
    elif verdict.ok:
        print(f"OK: {verdict.files:,} files have their hashes, and {verdict.records:,} records are accounted for.")
        unsigned = "The signature was not checked: give the run's --key-file to check who wrote the manifest."
        print("The key's holder wrote this manifest." if verdict.signature_checked else unsigned)
    else:
        print("FAILED", *(f"  {problem}" for problem in verdict.problems), sep="\n")
    return 0 if verdict.ok else 3
