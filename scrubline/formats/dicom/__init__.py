"""DICOM files as trees of raw elements, with their bulk data left in the stream."""
