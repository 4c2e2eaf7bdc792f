"""Record and findings to record. Detects nothing."""
