"""Bytes to text."""

import codecs
import re

# What Windows, Excel and older Unix tools write. Left to choose from every code page, short files are often misread.
_CANDIDATES = (
    *(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "koi8-r", "utf-8", "utf-8-sig"),
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
)
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FEW = 8
_CONTROLS = bytes({*range(32)} - set(b"\b\t\n\v\f\r\x1a\x1b"))
_CONTROL = re.compile(f"[{re.escape(_CONTROLS.decode())}]")
_STRAY_BYTES = "scrubline.windows-1252"


def _as_western(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_western)


def encoding_of(data: bytes) -> str:
    """The encoding of a text, or of the first part of one."""
    text = data.decode("utf-8", "ignore")
    kept = len(text.encode())
    stray = len(data) - kept
    # Valid sequences hardly arise by chance, so a cut-off or stray byte does not outvote them.
    if stray <= kept - len(text) and data.count(0) * 50 <= len(data) and not data.startswith(WIDE_MARKS):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(data, ignore_threshold=True, include_encodings=_CANDIDATES, prefer_superset=True)
    western = 2 if stray <= _FEW else 1  # a few accents say little, so the commonest code page gets a head start
    best = max(guesses, key=lambda guess: guess["confidence"] * (western if guess["encoding"] == "Windows-1252" else 1))
    found = codecs.lookup(best["encoding"] or "utf-8").name
    doubtful = is_wide(found) and not data.startswith(WIDE_MARKS)
    return "utf-8" if doubtful and not _is_wide_text(data[:8192], found) else found


def _is_wide_text(data: bytes, encoding: str) -> bool:
    """Any bytes decode as UTF-16, to Chinese-looking text in which no detector would see the names."""
    text = data.decode(encoding, "ignore")
    odd = sum(not (letter.isprintable() or letter.isspace()) for letter in text)
    return data.count(0) > 1 and odd * 100 <= len(text) <= len(text.encode("ascii", "ignore")) * 10


def known_encoding(label: str | None) -> str | None:
    """A declared charset, unless it is unknown or one of the defaults that get put on any text."""
    try:
        b"a".decode(label or "", "replace")
        name = codecs.lookup(label or "").name
    except (LookupError, ValueError):
        return None
    return None if name in ("ascii", "utf-8") else _SUPERSETS.get(name, name)


def is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text without its byte order mark. A byte that is wrong in UTF-8 is read as Windows-1252."""
    encoding = encoding or encoding_of(data)
    return data.decode(encoding, _STRAY_BYTES if encoding.startswith("utf-8") else "replace").removeprefix("\ufeff")


def decode_declared(data: bytes, label: str | None) -> str:
    """Servers and mail programs often mislabel UTF-8, so a label counts only where the bytes are not Unicode."""
    found, declared = encoding_of(data), known_encoding(label)
    unicode = found.startswith("utf") and not (data.isascii() and declared and not is_wide(declared))
    return decode(data, found if unicode or not declared else declared)


def has_controls(data: bytes) -> bool:
    return len(data.translate(None, _CONTROLS)) < len(data)


def is_binary(text: str) -> bool:
    """Logs hold the odd control character; one in a hundred is no longer text."""
    return _CONTROL.subn("", text)[1] * 100 > max(len(text), 100 if len(text) > 16 else 0)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
