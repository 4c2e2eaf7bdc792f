"""The typed policy and its presets."""

from scrubline.policy.load import PRESETS, load_policy
from scrubline.policy.model import Policy

__all__ = ["PRESETS", "Policy", "load_policy"]
