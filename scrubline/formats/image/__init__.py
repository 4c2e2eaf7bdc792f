"""Image files: decoded once, stripped of metadata, and encoded again only where a frame has changed."""

from scrubline.formats.image.signatures import is_image, suffix_of

__all__ = ["is_image", "suffix_of"]
