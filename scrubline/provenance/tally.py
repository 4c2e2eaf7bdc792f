"""Counts that add up: each task keeps its own, and the manifest holds their sum."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

STATUSES = ("written", "dropped", "withheld")


class Tally:
    """Counters under paths such as ("modalities", "text")."""

    def __init__(self) -> None:
        self._counters: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        self._counters.update({("counts",): Counter(), ("input_bytes",): Counter()})

    def __getitem__(self, path: str | tuple[str, ...]) -> Counter[str]:
        return self._counters[(path,) if isinstance(path, str) else path]

    def count_record(self, status: str, reason: str, modality: str, source: str, size: int, times: int = 1) -> None:
        counters = self._counters
        counters["counts",][status] += times
        counters["input_bytes",][status] += size
        counters["modalities", modality][status] += times
        counters["inputs", source][status] += times
        if reason:
            counters["reasons", status][reason] += times

    def add(self, nested: Mapping[str, Any], path: tuple[str, ...] = ()) -> None:
        """Add what `as_dict` gave."""
        for key, value in nested.items():
            if isinstance(value, Mapping):
                self.add(value, (*path, key))
            else:
                self._counters[path][key] += value

    def as_dict(self) -> dict[str, Any]:
        nested: dict[str, Any] = {name: {} for name in ("counts", "input_bytes", "modalities", "inputs", "reasons")}
        nested |= {"labels": {}, "labels_by_modality": {}, "notes": {}}
        for path, counter in sorted(self._counters.items()):
            place = nested
            for step in path:
                place = place.setdefault(step, {})
            if path[0] in ("counts", "input_bytes", "modalities", "inputs"):
                place.update({status: counter[status] for status in STATUSES})
            else:
                place.update(sorted((+counter).items(), key=lambda item: (-item[1], item[0])))
        return nested


def withheld_share(manifest: Mapping[str, Any]) -> float:
    """Of records or of input bytes, whichever is greater."""
    return max(manifest[what]["withheld"] / max(sum(manifest[what].values()), 1) for what in ("counts", "input_bytes"))
