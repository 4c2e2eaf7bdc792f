"""How many labelled boxes scrubline covers, and how much it covers of photos that have none.

    python benchmarks/image_coverage.py FOLDER... [--set KEY=VALUE]... [--share 0.8] [--turn]

Each FOLDER holds pictures and a labels.jsonl whose rows have `file` and `boxes` (each with x, y, w and h).
"""

import argparse
import io
import json
from pathlib import Path

import numpy as np
from PIL import Image

from scrubline import Scrubber


def covered_pixels(scrubber: Scrubber, path: Path, quarter_turns: int) -> np.ndarray:
    image, data = Image.open(path), path.read_bytes()
    if quarter_turns:
        image, file = image.rotate(90 * quarter_turns, expand=True), io.BytesIO()
        image.save(file, "PNG", compress_level=1)
        data = file.getvalue()
    mask = np.zeros(image.size[::-1], bool)
    for x, y, w, h in (finding.box for finding in scrubber.image(data).findings):
        mask[y : y + h, x : x + w] = True
    return np.rot90(mask, -quarter_turns)


def report(scrubber: Scrubber, folder: Path, share: float, turn: bool) -> None:
    areas, sides, hits = [], [], []
    for index, line in enumerate((folder / "labels.jsonl").read_text().splitlines()):
        row = json.loads(line)
        mask = covered_pixels(scrubber, folder / row["file"], turn * (1 + index % 3))
        areas.append(mask.mean())
        for box in row["boxes"]:
            part = mask[max(box["y"], 0) : box["y"] + box["h"], max(box["x"], 0) : box["x"] + box["w"]]
            sides.append(min(box["w"], box["h"]))
            hits.append(part.sum() >= share * part.size)
    untouched = np.mean(np.equal(areas, 0))
    print(f"{folder.name}: {len(areas)} pictures, {np.mean(areas):.1%} of the area covered, {untouched:.1%} untouched")
    for smallest in (0, 20, 40):
        if chosen := [hit for hit, side in zip(hits, sides, strict=True) if side >= smallest]:
            print(f"  {np.mean(chosen):.1%} of {len(chosen)} boxes of {smallest} pixels and more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--share", type=float, default=0.8, help="how much of a box must be covered")
    parser.add_argument("--turn", action="store_true", help="turn each picture by one to three quarters, with no EXIF")
    args = parser.parse_args()
    scrubber = Scrubber(key=b"a key for the benchmark", settings=dict(item.split("=", 1) for item in args.set))
    for folder in args.folders:
        report(scrubber, folder, args.share, args.turn)


if __name__ == "__main__":
    main()
