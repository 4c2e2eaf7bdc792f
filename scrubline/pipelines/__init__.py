"""Joins detectors and scrubbers per modality; plans, executes and commits a run."""
