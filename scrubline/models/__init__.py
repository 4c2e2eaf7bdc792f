"""Finds, verifies and loads models, once a process."""
