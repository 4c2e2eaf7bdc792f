"""What scrubbing did to the fields of a source's rows."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Changes:
    dropped: Set[str]
    as_text: Set[str]
    rename: Callable[[str], str]

    def is_dropped(self, path: str, renamed_path: str) -> bool:
        return path in self.dropped or renamed_path in self.dropped

    def columns(self, names: Iterable[str]) -> list[str]:
        renamed = ((name, self.rename(name)) for name in names if name not in self.dropped)
        return list(dict.fromkeys(new for name, new in renamed if not self.is_dropped(name, new)))
