"""Text and its findings in, scrubbed text out."""

from scrubline.scrubbers.text.replacer import Replacer

__all__ = ["Replacer"]
