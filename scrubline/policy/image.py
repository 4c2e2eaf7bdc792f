"""The policy's `image` section."""

from typing import Literal

from scrubline.policy.base import Section


class ImagePolicy(Section):
    face_model: str = "auto"
    effort: Literal["normal", "thorough"] = "normal"
    text: Literal["sensitive", "all", "off"] = "sensitive"
