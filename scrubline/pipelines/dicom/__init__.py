"""DICOM: the header's profile, the text detectors and the look at the pixels, joined."""

from scrubline.pipelines.dicom.pipeline import DicomOutcome, DicomPipeline

__all__ = ["DicomOutcome", "DicomPipeline"]
