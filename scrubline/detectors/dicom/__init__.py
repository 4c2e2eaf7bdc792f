"""Finds identifiers in DICOM values and pixels, and tells what kind of object a file holds."""
