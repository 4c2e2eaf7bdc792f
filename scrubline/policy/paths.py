"""Globs and templates over the paths of sources."""

import re
from functools import cache

from wcmatch import glob

_FLAGS = glob.GLOBSTAR | glob.MATCHBASE | glob.DOTGLOB | glob.BRACE | glob.IGNORECASE | glob.FORCEUNIX
_TOKEN = re.compile(r"(\{[^{}]*\}|\*\*/?|\*)")


@cache
def _matcher(pattern: str) -> "glob.WcMatcher[str]":
    return glob.compile(pattern.removeprefix("./"), flags=_FLAGS)


def matches(pattern: str, name: str) -> bool:
    """Letter case aside; a pattern with no slash is matched against the last part of the name."""
    return _matcher(pattern).match(name)


class PathTemplate:
    """`photos/{split}/{label}/*`: `{name}` is a field, `*` any part of a name, `**` any folders."""

    def __init__(self, template: str) -> None:
        self.template = template.removeprefix("./")
        self.fields: list[str] = []
        pattern = ""
        for token in _TOKEN.split(self.template):
            if token.startswith("{") and token.endswith("}"):
                if not token[1:-1].isidentifier() or token[1:-1] in self.fields:
                    raise ValueError("each {field} of a path template needs a plain name of its own")
                self.fields.append(token[1:-1])
                pattern += f"(?P<{token[1:-1]}>[^/]+?)"
            elif "{" in token or "}" in token:
                raise ValueError("a brace in the path template is not closed")
            else:
                pattern += {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}.get(token) or re.escape(token)
        self._pattern = re.compile(pattern, re.IGNORECASE | re.DOTALL)

    def parse(self, name: str) -> dict[str, str] | None:
        """The fields of a path, or None if it does not fit."""
        found = self._pattern.fullmatch(name)
        return found.groupdict() if found else None

    def render(self, fields: dict[str, str], stem: str, *, is_unique: bool) -> str:
        """The path without its suffix, from scrubbed fields.

        `stem` stands for the file name's wildcard. It is added to any other name unless the fields tell all files
        apart (`is_unique`), so that no file can take another's place.
        """
        safe = {name: re.sub(r"[/\\\0]|^\.|^__", "_", value)[:100] or "_" for name, value in fields.items()}
        *folders, last = self.template.split("/")
        kept = [re.sub(r"\*+", "", folder).format_map(safe) for folder in folders]
        last = re.sub(r"(\.[^.{}]*)+$", "", last)
        if "*" not in last and ("*" in self.template or not is_unique or safe != fields):
            last += "_*"
        return "/".join([*filter(None, kept), re.sub(r"\*+", stem, last).format_map(safe)])
