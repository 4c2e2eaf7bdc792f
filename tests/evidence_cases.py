"""Commands called in this process, and records for them."""

import io
import json

from PIL import Image, ImageDraw, ImageFont

from scrubline.cli import main

NOTE = (
    "Tamsin Quill (MRN: 40771592, DOB: 14/03/1971) came in on 2 March 2024. Call +44 7911 123456 or write to "
    "t.quill@postbox.net. She paid with 4539 1488 0343 6467, and her password is Tr0ub4dor&3 for now."
)
NO_PIXEL_MODELS = {"image.text": "off", "actions.FACE": "keep"}


def call(capsys, *words):
    """The exit code, and all that was printed."""
    capsys.readouterr()
    code = main(list(map(str, words)))
    return code, "".join(capsys.readouterr())


def call_json(capsys, *words):
    capsys.readouterr()
    code = main([*map(str, words), "--json"])
    return code, json.loads(capsys.readouterr().out)


def sign(text):
    image = Image.new("RGB", (520, 120), "white")
    ImageDraw.Draw(image).text((20, 40), text, "black", ImageFont.load_default(26))
    image.save(sink := io.BytesIO(), "PNG")
    return sink.getvalue()
