"""Make the README's before-and-after picture from a real run on the demo.

Run: uv run python corpora/make_picture.py
"""

import difflib
import re
import tempfile
from pathlib import Path

import pydicom
from PIL import Image, ImageDraw, ImageFont

from scrubline import run

HERE = Path(__file__).parent
NOTE, PICTURES = (
    "notes/anita_rao_discharge.txt",
    ("scans/okafor_liver.dcm", "forms/registration.png", "photos/portrait.jpg"),
)
HEIGHT, NOTE_WIDTH, GAP, HEADING = 300, 560, 14, 40
INK, PAPER = "#1c2430", "#eef1f5"


def note_panel(text, other, colour):
    """The note, with the words that differ in the other version marked."""
    panel, font = Image.new("RGB", (NOTE_WIDTH, HEIGHT), "white"), ImageFont.load_default(19)
    draw = ImageDraw.Draw(panel)
    for row, (line, other_line) in enumerate(zip(text.splitlines(), other.splitlines(), strict=True)):
        words, others, y = re.findall(r"\w+|\W", line), re.findall(r"\w+|\W", other_line), 14 + 25 * row
        for change, start, end, *_ in difflib.SequenceMatcher(None, words, others, autojunk=False).get_opcodes():
            left, right = (16 + draw.textlength("".join(words[:at]), font) for at in (start, end))
            if change != "equal":
                draw.rectangle((left, y, right, y + 22), colour)
        draw.text((16, y), line, INK, font)
    return panel


def picture_panel(path):
    image = Image.fromarray(pydicom.dcmread(path).pixel_array) if path.suffix == ".dcm" else Image.open(path)
    return image.convert("RGB").resize((image.width * HEIGHT // image.height, HEIGHT), Image.Resampling.LANCZOS)


def main():
    with tempfile.TemporaryDirectory() as folder:
        before, after = HERE / "demo", Path(folder) / "out"
        # Source names are kept only so that each file is easy to find again.
        settings = {"inputs": [{"match": "**", "path": "keep"}]}
        run(before, after, key=b"the README's own key", settings=settings, layout="same", workers=0)
        notes = [(root / NOTE).read_text() for root in (before, after)]
        rows = {
            "Before": [note_panel(*notes, "#ffd9d4"), *(picture_panel(before / name) for name in PICTURES)],
            "After": [note_panel(*notes[::-1], "#cdeed6"), *(picture_panel(after / name) for name in PICTURES)],
        }
    width = sum(panel.width + GAP for panel in rows["Before"]) + GAP
    sheet = Image.new("RGB", (width, 2 * (HEADING + HEIGHT) + GAP), PAPER)
    for row, (heading, panels) in enumerate(rows.items()):
        x, y = GAP, row * (HEADING + HEIGHT)
        ImageDraw.Draw(sheet).text((x, y + 8), heading, INK, ImageFont.load_default(24))
        for panel in panels:
            sheet.paste(panel, (x, y + HEADING))
            x += panel.width + GAP
    sheet.save(HERE.parent / "docs/images/before_after.jpg", quality=88, subsampling=0)


if __name__ == "__main__":
    main()
