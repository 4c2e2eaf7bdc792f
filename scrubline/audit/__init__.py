"""Measuring what a table or a model gives away. PyTorch comes with the `audit` extra, and loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrubline.audit.canaries import make_canaries
    from scrubline.audit.model import audit_model
    from scrubline.audit.scores import audit_scores

__all__ = ["audit_model", "audit_scores", "make_canaries"]

_HOMES = {"audit_model": "model", "audit_scores": "scores", "make_canaries": "canaries"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'scrubline.audit' has no attribute {name!r}")
    return getattr(import_module(f"scrubline.audit.{_HOMES[name]}"), name)
