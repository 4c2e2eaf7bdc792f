"""EML and mbox. A message is a record, and so is each of its attachments."""

import io
import re
from collections.abc import Iterator
from email.message import Message

from scrubline.errors import Withheld
from scrubline.formats.lines import Lines
from scrubline.formats.mime import attachments, content_of, header_text, parse_message
from scrubline.formats.records import Document, Format, Origin, Record, Unreadable
from scrubline.formats.source import TOO_LARGE, Source
from scrubline.formats.streams import reason_for

_SEPARATOR = re.compile(rb"From \S+ .*\d:\d\d.*\d")
_ESCAPED = re.compile(rb">+From ")


def read_eml(source: Source) -> Iterator[Record]:
    data = source.whole()
    parts = list(attachments(parse_message(data)))
    contents = [content_of(part) for part in parts]
    # Attachments are mostly in base64, which takes four bytes for three.
    scale = source.size / max(len(data), sum(map(len, contents)) * 1.4, 1) * 4 / 3
    shares = [int(len(content) * scale) for content in contents]
    yield Record(source.origin(), 0, Document(data, "eml"), source.size - sum(shares))
    for number, (part, content, share) in enumerate(zip(parts, contents, shares, strict=True), 1):
        member = source.claim(_file_name(part) or f"attachment-{number}")
        try:
            source.check_depth()
        except Withheld as error:
            yield Record(Origin(member, Format("unknown")), 0, Unreadable(error.reason), share)
            continue
        for record in source.read_child(source.child(io.BytesIO(content), member, len(content)), share):
            if isinstance(record.content, Document):
                record.content.encoding = record.content.encoding or part.get_content_charset()
            yield record


def _file_name(part: Message) -> str:
    try:
        return header_text(part.get_filename("")).replace("\\", "/").rpartition("/")[2]
    except Exception as error:
        return reason_for(error, "")


def read_mbox(source: Source) -> Iterator[Record]:
    """Each message is a member, called `1.eml`, `2.eml` and so on."""
    for number, (data, stored) in enumerate(_messages(source), 1):
        member = f"{source.member}/{number}.eml" if source.member else f"{number}.eml"
        if source.member:  # an archive may hold a file of that very path
            member = source.tree.claim(member)
        if data is None:
            yield Record(Origin(member, Format("eml")), 0, Unreadable(TOO_LARGE), stored)
            continue
        message = Source(io.BytesIO(data), member, Format("eml"), len(data), source.limits, source.tree, member)
        message.depth = source.depth
        yield from source.read_child(message, stored)


def _messages(source: Source) -> Iterator[tuple[bytes | None, int]]:
    lines, start, end = Lines(source), 0, 0
    message: bytearray | None = bytearray()
    for line in lines:
        if line and _SEPARATOR.match(line):
            if message is None or message.strip():
                yield None if message is None else bytes(message), lines.share(end - start)
                start = end
            message = bytearray()
        elif line is None or message is None or len(message) + len(line) > source.limits.record_bytes:
            message = None
        else:
            message += line[1:] if _ESCAPED.match(line) else line
        end = lines.offset
    yield None if message is None else bytes(message), lines.share(end - start)
