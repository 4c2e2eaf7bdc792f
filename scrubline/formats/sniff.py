"""Tells a file's format from its first bytes."""

import json
import re
import struct
import zipfile
from typing import BinaryIO

from scrubline.formats import names
from scrubline.formats.dialect import is_plainly_a_table
from scrubline.formats.encoding import WIDE_MARKS, decode, has_controls, is_binary, unix_lines
from scrubline.formats.records import Format
from scrubline.formats.streams import compression_of, peek, reason_for

_HEAD = 2**13
_LONG_HEAD = 2**22  # how far the first lines of JSON are followed

_BINARY = re.compile(
    rb"""(?P<dicom>.{128}DICM[\0\2\x08])
    |(?P<tar>.{257}ustar(?:\x0000|\x20\x20\0))
    |(?P<image>\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0
        |....ftyp(?:avi[fs]|hei[cxms]|hev[cxms]|mif1|msf1))
    |(?P<parquet>PAR[1E])
    |(?P<arrow>ARROW1\0\0|\xff{4}...\0[\x04-\x20]\0\0\0)
    |(?P<zip>PK\x03\x04|PK\x05\x06|PK\x07\x08PK\x03\x04)""",
    re.VERBOSE | re.DOTALL,
)
_PRINTABLE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?P<pdf>%PDF-\d\.\d[ \t]*[\r\n%])|(?P<warc>WARC/\d\.\d+\r?\n))")
_OFFICE_PART = re.compile(rb"\[Content_Types\]\.xml|(?:_rels|docProps|word|xl|ppt|customXml)/")
_PAGE = re.compile(r"(?:\s|<\?xml[^>]*>|<!--.*?-->)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.DOTALL)
_TAG = re.compile(r"<[a-zA-Z!]")
_HEADERS = re.compile(r"(?:[A-Za-z][\w.-]*:.*\n(?:[ \t].*\n)*)+")
_MBOX = re.compile(r"From \S+ .*\d\d:\d\d.*\b\d{4}\b.*\n[A-Za-z>][\w.-]*:")
# Formats that hold pictures or escaped letters as plain characters, where no detector would find them.
_SPELLED_OUT = re.compile(r"\{\\rtf|%!PS|/\* XPM \*/|P[1-6]\n(?:#.*\n)*\d+ \d+\s")
_JSON = json.JSONDecoder(strict=False, parse_int=float)


def sniff(stream: BinaryIO, name: str) -> Format:
    """Leaves the stream at its start."""
    head = peek(stream, None, _HEAD)
    if compression := compression_of(head):
        head = peek(stream, compression, _HEAD)
    kind, detail = _kind(stream, head, compression, names.extension(name))
    stream.seek(0)
    return Format(kind, compression, detail)


def _kind(stream: BinaryIO, head: bytes, compression: str | None, extension: str) -> tuple[str, str | None]:
    if has_controls(head) and (kind := _binary_kind(head, extension)):
        return _zip_kind(None if compression else stream, head, extension) if kind == "zip" else (kind, None)
    if found := _PRINTABLE.match(head):
        return str(found.lastgroup), None
    if extension == "pdf" and b"%PDF-" in head[:1024]:  # viewers allow it to start late
        return "pdf", None
    if has_controls(head[:64]) and (detail := _describe(head)) and not head.startswith(WIDE_MARKS):
        return "unknown", detail
    text, asked = decode(head), _HEAD
    while len(head) == asked < _LONG_HEAD and text.lstrip()[:1] in ("{", "[") and text.strip().count("\n") < 3:
        head = peek(stream, compression, asked := asked * 8)
        text = decode(head)
    text, cut = unix_lines(text), len(head) == asked
    if kind := _json_kind(text.lstrip(), cut, extension):
        return kind, None
    if is_binary(text) or _SPELLED_OUT.match(text):
        return "unknown", _describe(head)
    return _text_kind(text, cut, extension), None


def _binary_kind(head: bytes, extension: str) -> str | None:
    if found := _BINARY.match(head):
        return found.lastgroup
    if _is_bare_dicom(head):
        return "dicom"
    old_or_empty_tar = len(head) >= 1024 and (head[148:154].isdigit() or not any(head))
    return "tar" if extension in ("tar", "tgz") and old_or_empty_tar else None


def _describe(head: bytes) -> str | None:
    import filetype

    found = filetype.guess(head)
    if found is None:
        return None
    family = found.mime.partition("/")[0]
    return family if family in ("audio", "video") else found.extension


def _zip_kind(stream: BinaryIO | None, head: bytes, extension: str) -> tuple[str, str | None]:
    if head.startswith(b"mimetypeapplication/vnd.oasis", 30):
        return "unknown", "OpenDocument"
    if not _OFFICE_PART.match(head, 30) and extension not in ("docx", "xlsx"):
        return "zip", None
    try:
        parts = zipfile.ZipFile(stream).namelist() if stream else None
    except Exception as error:
        reason_for(error, "")
        parts = None
    if parts is None:  # cut off or compressed: its first parts and its name are all that there is to go by
        if b"word/" in head or extension == "docx":
            return "docx", None
        return ("xlsx", None) if b"xl/" in head or extension == "xlsx" else ("unknown", "Office document")
    if "[Content_Types].xml" not in parts:
        return "zip", None
    if any(part.startswith("word/") for part in parts):
        return "docx", None
    return ("xlsx", None) if "xl/workbook.xml" in parts else ("unknown", "Office document")


def _is_bare_dicom(head: bytes) -> bool:
    """Without a preamble, DICOM is a chain of elements in rising order that starts in one of the first groups."""
    order = ">" if head[:2] == b"\0\x08" else "<"
    offset, last = 4 * head.startswith(b"DICM"), (0, -1)
    for count in range(4):
        if offset + 12 > len(head):
            return count >= 2
        group, element, length = struct.unpack_from(order + "HHI", head, offset)
        if (group, element) <= last or (count == 0 and group not in (0, 2, 8)) or (count == 0 and element > 0x1200):
            return False
        representation, offset, last = head[offset + 4 : offset + 6], offset + 8, (group, element)
        if representation in (b"OB", b"OW", b"SQ", b"UN", b"UT", b"UC", b"UR"):
            length, offset = struct.unpack_from(order + "I", head, offset)[0], offset + 4
        elif representation.isalpha() and representation.isupper():
            length = struct.unpack_from(order + "H", head, offset - 2)[0]
        if length == 0xFFFFFFFF:  # a sequence, whose first item or end must follow
            return head[offset : offset + 2] == struct.pack(order + "H", 0xFFFE)
        if length > _HEAD or (group == 0 and length == 0 and count == 0):
            return False
        offset += length
    return True


def _json_kind(text: str, cut: bool, extension: str) -> str | None:
    named_lines = extension in ("jsonl", "ndjson", "ldjson", "jl")
    if not named_lines and "{" not in text and not text.startswith("["):
        return None
    lines = [line for line in text.split("\n", 12)[:12] if line.strip()]
    if cut and len(lines) > 1 and text.endswith(lines[-1]):
        lines.pop()
    whole = sum(map(_is_json_row, lines))
    if len(lines) > 1 and whole * 2 > len(lines) and lines[0].strip() != "[":
        return "jsonl"
    if extension in names.CODE:
        return None
    if whole == len(lines) == 1:
        alone = "\n" not in text.rstrip()
        return "json" if alone and (extension == "json" or text[0] == "[") else "jsonl"
    if _starts_json(text, cut):
        return "jsonl" if named_lines and text[0] == "{" and len(lines[0]) > 80 else "json"
    if named_lines and any(line.lstrip()[:1] in '{["' for line in lines):
        return "jsonl"
    if whole and extension not in names.PROSE and sum(line[0] == "{" for line in lines) * 2 >= len(lines):
        return "jsonl"
    return "json" if extension == "json" and any(line.lstrip()[0] in "{[" for line in lines) else None


def _is_json_row(line: str) -> bool:
    if line[0] not in "{[":
        return False
    try:
        return bool(_JSON.decode(line))
    except RecursionError:
        return True
    except ValueError:
        return False


def _starts_json(text: str, cut: bool) -> bool:
    """Whether the text is one or more indented JSON documents, as far as it goes."""
    if text[:1] not in ("{", "["):
        return False
    try:
        rest = text[_JSON.raw_decode(text)[1] :].strip()
    except RecursionError:
        return True
    except json.JSONDecodeError as error:
        return cut and (error.pos > len(text) - 16 or error.msg.startswith("Unterminated"))
    return not rest or (rest.startswith("{\n") and text.startswith("{\n"))


def _text_kind(text: str, cut: bool, extension: str) -> str:
    if extension in names.CODE and extension != "xml":
        return "text"
    if _PAGE.match(text) or (extension in ("html", "htm", "xhtml") and _TAG.search(text)):
        return "html"
    if _MBOX.match(text) or (extension == "mbox" and text.startswith("From ")):
        return "mbox"
    if _is_mail(text, extension):
        return "eml"
    if extension in ("csv", "tsv", "tab", "psv"):
        return "csv" if text.strip() else "text"
    may_be_table = extension in ("txt", "text") or not (extension in names.PROSE or extension in names.CODE)
    return "csv" if may_be_table and is_plainly_a_table(text, cut) else "text"


def _is_mail(text: str, extension: str) -> bool:
    block = _HEADERS.match(text.lstrip("\n"))
    if not block:
        return False
    present = {line.partition(":")[0].lower() for line in block[0].splitlines()}
    if extension in ("eml", "mht", "mhtml") and present & {"from", "to", "subject", "received", "mime-version"}:
        return True
    # A memo also starts with From, To and Subject; only a mail program writes these.
    machine_made = present & {"message-id", "mime-version", "received", "return-path", "content-transfer-encoding"}
    typed = {"from", "to", "subject", "date"} <= present and extension not in names.PROSE
    return typed or (bool(machine_made) and ("from" in present or len(machine_made) > 1))
