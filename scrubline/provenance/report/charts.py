"""Where the marks of a chart go. The templates draw them."""

import math
from collections.abc import Sequence
from typing import Any

from scrubline.provenance.tally import STATUSES

_PLOT_WIDTH, _PLOT_HEIGHT = 440, 280
_FLOW_HEIGHT, _FLOW_GAP, _THINNEST, _LABEL_ROOM = 130, 10, 2.0, 22


class _Axis:
    def __init__(self, values: Sequence[float], log: bool, length: int) -> None:
        self._log, self._length = log, length
        low, high = min(values, default=1), max(values, default=1)
        if log:
            first = math.floor(math.log10(low))
            last = max(math.ceil(math.log10(high)), first + 1)
            self.ticks = [10.0**power for power in range(first, last + 1, (last - first) // 8 + 1)]
            self._ends: tuple[float, float] = first, last
        else:
            low = 0 if 0 <= low <= high / 2 or 0 < low == high else low
            rough = (high - low or 1) / 6
            power = 10.0 ** math.floor(math.log10(rough))
            step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
            step = max(step, 1) if all(isinstance(value, int) for value in values) else step
            first = math.floor(low / step)
            self.ticks = [at * step for at in range(first, max(math.ceil(high / step), first + 1) + 1)]
            self._ends = self.ticks[0], self.ticks[-1]

    def place(self, value: float) -> float:
        low, high = self._ends
        return round(((math.log10(value) if self._log else value) - low) / (high - low) * self._length, 1)

    def marks(self) -> list[tuple[float, str]]:
        return [(self.place(tick), f"{tick:g}") for tick in self.ticks]


def line_chart(chart: dict[str, Any]) -> dict[str, Any]:
    """`log` is of both axes. Points that the axes cannot show are left out."""
    log = bool(chart.get("log"))

    def can_show(value: Any) -> bool:
        return isinstance(value, int | float) and math.isfinite(value) and (value > 0 or not log)

    lines = [[p for p in zip(each["x"], each["y"], strict=False) if all(map(can_show, p))] for each in chart["series"]]
    across = _Axis([x for line in lines for x, _ in line], log, _PLOT_WIDTH)
    up = _Axis([y for line in lines for _, y in line], log, _PLOT_HEIGHT)
    return {
        "width": _PLOT_WIDTH,
        "height": _PLOT_HEIGHT,
        "x_marks": across.marks(),
        "y_marks": [(_PLOT_HEIGHT - at, text) for at, text in up.marks()],
        "lines": [[(across.place(x), round(_PLOT_HEIGHT - up.place(y), 1)) for x, y in line] for line in lines],
    }


def flow(modalities: dict[str, dict[str, int]]) -> dict[str, Any]:
    """Bands from each modality on the left to each status on the right, as thick as their records."""
    total = sum(sum(row.values()) for row in modalities.values())
    bands: list[dict[str, Any]] = [
        {"modality": modality, "status": status, "count": row[status]}
        | {"thickness": round(max(row[status] / total * _FLOW_HEIGHT, _THINNEST), 1)}
        for modality, row in modalities.items()
        for status in STATUSES
        if row[status]
    ]

    def column(side: str, names: Sequence[str]) -> list[dict[str, Any]]:
        nodes, top = [], 0.0
        for name in names:
            mine = [band for band in bands if band[side] == name]
            height = sum(band["thickness"] for band in mine)
            at = top + max(_LABEL_ROOM - height, 0) / 2
            top += max(height, _LABEL_ROOM) + _FLOW_GAP
            count = sum(band["count"] for band in mine)
            nodes.append({"name": name, "top": at, "height": height, "count": count, "bottom": top - _FLOW_GAP})
            for band in mine:
                band[f"{side}_y"] = round(at + band["thickness"] / 2, 1)
                at += band["thickness"]
        return nodes

    left, right = column("modality", list(modalities)), column("status", STATUSES)
    return {"left": left, "right": right, "bands": bands, "height": max(node["bottom"] for node in (*left, *right))}
