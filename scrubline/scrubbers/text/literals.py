"""Finds the numbers that stand bare in JSON or code, where anything but a number needs quotes."""

import json
import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_ANY_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_TOKEN = re.compile(r"""\"(?:[^"\\\n]|\\.)*+"?|(?<!\w)'(?:[^'\\\n]|\\.)*+'?|[\[\]{}()]""")
_BEFORE = re.compile(r"(?:[:,\[(=])\s*(-?)\Z")
_AFTER = re.compile(r"((?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)[ \t]*(?:[,;\]})\r\n#]|\\n|\Z)")
_KEY = re.compile(r"""[{,](?:\s|\\n)*(\\*["'])[^"'\n]*?\1\s*:\s*-?\Z""")
_REACH = 200


class Bare(NamedTuple):
    """A finding's span, widened to the whole number, and the quote that the text would put around a string there."""

    start: int
    end: int
    quote: str

    def quoted(self, content: str) -> str:
        return json.dumps(content, ensure_ascii=False) if self.quote == '"' else self.quote + content + self.quote


class Literals:
    def __init__(self, text: str) -> None:
        self._text = text

    def bare(self, start: int, end: int) -> Bare | None:
        text, reach = self._text, max(0, start - _REACH)
        after = _AFTER.match(text, end)
        before = after and _BEFORE.search(text, reach, start)
        if not after or not before or not _ANY_NUMBER.match(text, start):
            return None
        span = before.start(1), after.end(1)
        if key := _KEY.search(text, reach, start):  # this holds for JSON inside a string, too
            return Bare(*span, key[1])
        changes, states = self._states
        state = states[bisect_right(changes, start) - 1]
        assigned = text.endswith(" = ", 0, span[0])
        return Bare(*span, '"') if state == "nested" or (state == "top" and assigned) else None

    @cached_property
    def _states(self) -> tuple[list[int], list[str]]:
        """Where the text enters a string, brackets or neither. Round brackets count in a call, but not in prose."""
        changes, states = [0], ["top"]
        opened: list[bool] = []
        for token in _TOKEN.finditer(self._text):
            mark, at = token[0][0], token.start()
            if mark in "\"'":
                changes.append(at)
                states.append("string")
            elif mark in "[{(":
                opened.append(mark != "(" or self._text[at - 1 : at].isalnum() or any(opened[-1:]))
            else:
                del opened[-1:]
            changes.append(token.end())
            states.append("nested" if any(opened[-1:]) else "top")
        return changes, states


def same_syntax(original: str, new: str) -> bool:
    """Whether the replacement is still valid numbers, with the same text between them."""
    valid = all(re.fullmatch(_NUMBER, number) for number in _ANY_NUMBER.findall(new))
    return bool(re.fullmatch(_NUMBER, new)) or (valid and _ANY_NUMBER.split(original) == _ANY_NUMBER.split(new))
