"""The policy's `dicom` section."""

from typing import Annotated, Literal

from scrubline.policy.base import LocalFile, Section


class DicomPolicy(Section):
    burned_in: Literal["auto", "always", "never"] = "auto"
    """When to look for text in the pixels."""
    retain_safe_private: bool = False
    retain_uids: bool = False
    retain_device_identity: bool = False
    retain_institution_identity: bool = False
    retain_patient_characteristics: bool = False
    clean_descriptors: bool = False
    clean_structured_content: bool = False
    clean_graphics: bool = False
    id_map: Annotated[str | None, LocalFile] = None
    """A CSV of two columns: each patient ID, and the site's own new ID for it."""
