"""Takes a mail message apart into the text that it shows and its attachments."""

import email
from collections.abc import Iterator
from email.header import Header, decode_header
from email.message import Message

from scrubline.formats.encoding import decode, encoding_of, is_wide, known_encoding


def parse_message(data: bytes) -> Message:
    if is_wide(encoding := encoding_of(data[:4096])):
        data = decode(data, encoding).encode()
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def is_container(part: Message) -> bool:
    return part.get_content_maintype() == "multipart" and part.is_multipart()


def is_body(part: Message) -> bool:
    if part.get_content_disposition() == "attachment" or part.get_filename():
        return False
    # A multipart whose boundary is missing holds its text as it stands.
    return part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"


def attachments(part: Message) -> Iterator[Message]:
    if is_container(part):
        for inner in parts_of(part):
            yield from attachments(inner)
    elif not is_body(part):
        yield part


def parts_of(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)]


def content_of(part: Message) -> bytes:
    if part.is_multipart():  # a forwarded message, or a delivery report
        return b"\n".join(inner.as_bytes() for inner in parts_of(part))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def header_text(value: str | Header) -> str:
    """Encoded words and raw 8-bit text alike, on one line."""
    pieces = []
    for piece, charset in decode_header(value):
        pieces.append(piece if isinstance(piece, str) else decode(piece, known_encoding(charset)))
    text = "".join(pieces)
    if isinstance(value, Header) and "=?" in text:  # raw bytes beside encoded words
        return " ".join(header_text(word) if word.isascii() else word for word in text.split())
    return " ".join(text.split())
