"""Bytes to records and back: readers and shard writers. Knows nothing of personal data."""
