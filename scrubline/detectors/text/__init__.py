"""Text in, findings out."""

from scrubline.detectors.text.detector import Detection, TextDetector
from scrubline.detectors.text.document import Part

__all__ = ["Detection", "Part", "TextDetector"]
