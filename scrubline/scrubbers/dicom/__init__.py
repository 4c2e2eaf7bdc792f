"""Applies the confidentiality profile to DICOM headers, and masks to their pixels."""
