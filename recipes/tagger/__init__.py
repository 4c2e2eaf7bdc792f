"""Trains the built-in name tagger."""
