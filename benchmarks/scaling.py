"""The whole command beside bare `Scrubber.texts`, on one and two workers, and at ten times the size.

    python benchmarks/scaling.py PAGES.jsonl.gz [--megabytes 300]

PAGES holds web pages as JSON lines with a `text` field. They are repeated to the size asked for.
"""

import argparse
import gzip
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

BARE = """
import json, sys
from scrubline import Scrubber
for _ in Scrubber(key=bytes(16)).texts(json.loads(line)["text"] for line in open(sys.argv[1], "rb")):
    pass
"""


def make_corpus(pages, path, size):
    with gzip.open(pages, "rb") as lines:
        rows = [json.dumps({"text": json.loads(line)["text"]}, ensure_ascii=False).encode() + b"\n" for line in lines]
    with path.open("wb") as corpus:
        for row in itertools.takewhile(lambda _: corpus.tell() < size, itertools.cycle(rows)):
            corpus.write(row)
    return path


def measure(name, command):
    """Wall seconds, and the CPU seconds and peak memory of all the command's processes."""
    env = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    start, cpu, peak = time.perf_counter(), {}, 0
    job = psutil.Popen(list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    for tick in itertools.takewhile(lambda _: job.poll() is None, itertools.count()):
        memory = 0
        if tick % 40 == 0:  # finding the children is costly enough to slow the workers
            family = [job, *job.children(recursive=True)]
        for process in family:
            with suppress(psutil.Error):
                cpu[process.pid] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        peak = max(peak, memory)
        time.sleep(0.25)
    if job.returncode:
        sys.exit(f"{name} failed")
    figures = {"wall": time.perf_counter() - start, "cpu": sum(cpu.values()), "peak": peak / 1e6}
    print(f"{name:28}{figures['wall']:8.1f} s {figures['cpu']:8.1f} CPU-s {figures['peak']:7.0f} MB", flush=True)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--megabytes", type=float, default=300)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "key").write_bytes(os.urandom(16).hex().encode())
        large = make_corpus(args.pages, work / "large.jsonl", args.megabytes * 1e6)
        small = make_corpus(args.pages, work / "small.jsonl", args.megabytes * 1e5)

        def run(name, corpus, workers):
            flags = ["--out", work / name, "--key-file", work / "key", "--workers", workers]
            return measure(name, [sys.executable, "-m", "scrubline", "run", corpus, *flags])

        bare = measure("Scrubber.texts", [sys.executable, "-c", BARE, large])
        tenth, whole = run("a tenth, in process", small, 0), run("in process", large, 0)
        one, two = run("one worker", large, 1), run("two workers", large, 2)
    print(f"two workers over one: {one['wall'] / two['wall']:.2f}")
    print(f"of bare throughput: {bare['wall'] / whole['wall']:.0%} in process, {bare['wall'] / one['wall']:.0%} on Ray")
    print(f"ten times: CPU {whole['cpu'] / tenth['cpu']:.1f}, memory {whole['peak'] / tenth['peak']:.2f}")
    print(f"{args.megabytes / two['cpu']:.2f} MB per CPU-second on two workers, Ray included")


if __name__ == "__main__":
    main()
