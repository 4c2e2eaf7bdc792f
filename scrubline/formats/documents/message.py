"""The text and the main headers of a mail message."""

from email.message import Message
from typing import Any

from scrubline.errors import Withheld
from scrubline.formats.documents.page import read_page
from scrubline.formats.encoding import decode_declared, is_binary, unix_lines
from scrubline.formats.mime import content_of, header_text, is_body, is_container, parse_message, parts_of

_HEADERS = ("from", "to", "cc", "bcc", "reply-to", "subject", "date")


def read_message(data: bytes) -> dict[str, Any]:
    message = parse_message(data)
    fields = {"text": _text(message)}
    for name in _HEADERS:
        if values := message.get_all(name):
            fields[name.replace("-", "_")] = ", ".join(map(header_text, values))
    return fields


def _text(part: Message) -> str:
    if is_container(part):
        texts = [text for inner in parts_of(part) if (text := _text(inner))]
        if part.get_content_subtype() != "alternative" or not texts:
            return "\n\n".join(texts)
        # The plain version comes first, but may be no more than "see the HTML version".
        return max(texts, key=len) if max(map(len, texts)) > 1.5 * len(texts[0]) else texts[0]
    if not is_body(part):
        return ""
    if part.get_content_maintype() == "multipart" and b"base64" in content_of(part).lower():
        raise Withheld("the parts of a mail message cannot be told apart")  # encoded text would pass unscrubbed
    if part.get_content_subtype() == "html":
        return read_page(content_of(part), part.get_content_charset())["text"]
    text = decode_declared(content_of(part), part.get_content_charset())
    if is_binary(text):
        raise Withheld("binary data in the text of a mail message")
    return unix_lines(text).strip("\n")
