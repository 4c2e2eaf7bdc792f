"""What a series of differentially private releases costs, and how each is stored."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import dp_accounting as dp
from dp_accounting.pld import PLDAccountant

_STEP = 1e-4  # of the privacy loss distribution, for events of epsilon up to 1
_LARGE_EPSILON = 20  # composing gains nothing on such an event, and overflows


def pure_event(epsilon: float) -> dp.DpEvent:
    """Any epsilon-DP mechanism: none has a worse privacy loss distribution than this one."""
    return dp.dp_event.DiscreteLaplaceDpEvent(noise_parameter=epsilon, sensitivity=1)


def encode(event: dp.DpEvent, times: int = 1) -> list[dict[str, Any]]:
    """An event as a flat list of mechanisms. Raises ValueError for one that the ledger cannot account for."""
    match event:
        case dp.NoOpDpEvent():
            return []
        case dp.SelfComposedDpEvent() if event.count >= 0:
            return encode(event.event, times * int(event.count)) if event.count else []
        case dp.ComposedDpEvent():
            return [step for part in event.events for step in encode(part, times)]
        case dp.PoissonSampledDpEvent(event=dp.GaussianDpEvent() | dp.LaplaceDpEvent()) if (
            0 < event.sampling_probability <= 1
        ):
            return [encode(event.event, times)[0] | {"sampling": float(event.sampling_probability)}]
        case dp.GaussianDpEvent() if 0 < event.noise_multiplier < math.inf:
            return [{"mechanism": "gaussian", "noise": float(event.noise_multiplier), "times": times}]
        case dp.LaplaceDpEvent() if 0 < event.noise_multiplier < math.inf:
            return [{"mechanism": "laplace", "noise": float(event.noise_multiplier), "times": times}]
        case dp.dp_event.DiscreteLaplaceDpEvent() if 0 < event.noise_parameter * event.sensitivity < math.inf:
            return [{"mechanism": "pure", "epsilon": float(event.noise_parameter * event.sensitivity), "times": times}]
    raise ValueError(f"the ledger cannot account for this {type(event).__name__}")


def epsilon_of(steps: Iterable[dict[str, Any]], delta: float) -> float:
    """The epsilon of all the steps together, at this delta."""
    counted: Counter[dp.DpEvent] = Counter()
    for step in steps:
        counted[_decode(step)] += step["times"]
    added = math.fsum(_pure_epsilon(event) * times for event, times in counted.items())
    if delta == 0 or not counted:
        return added
    large = {event for event in counted if _LARGE_EPSILON < _pure_epsilon(event) < math.inf}
    accountant = PLDAccountant(value_discretization_interval=_STEP * max([1, *_widths(counted.keys() - large)]))
    for event, times in counted.items():
        if event not in large:
            accountant.compose(event, times)
    composed = accountant.get_epsilon(delta) + math.fsum(_pure_epsilon(event) * counted[event] for event in large)
    return min(added, float(composed))


def _decode(step: dict[str, Any]) -> dp.DpEvent:
    if step["mechanism"] == "pure":
        return pure_event(step["epsilon"])
    event = {"gaussian": dp.GaussianDpEvent, "laplace": dp.LaplaceDpEvent}[step["mechanism"]](step["noise"])
    return dp.PoissonSampledDpEvent(step["sampling"], event) if "sampling" in step else event


def _pure_epsilon(event: dp.DpEvent) -> float:
    match event:
        case dp.dp_event.DiscreteLaplaceDpEvent():
            return event.noise_parameter
        case dp.LaplaceDpEvent():
            return 1 / event.noise_multiplier
        case dp.PoissonSampledDpEvent(event=dp.LaplaceDpEvent()):
            epsilon, rate = _pure_epsilon(event.event), event.sampling_probability
            return epsilon + math.log(rate + (1 - rate) * math.exp(-epsilon))
    return math.inf


def _widths(events: Iterable[dp.DpEvent]) -> Iterator[float]:
    """Roughly how far each event's privacy loss reaches. A coarser step for wide ones bounds the memory."""
    for event in events:
        inner = event.event if isinstance(event, dp.PoissonSampledDpEvent) else event
        yield inner.noise_multiplier**-2 / 4 if isinstance(inner, dp.GaussianDpEvent) else _pure_epsilon(inner)
