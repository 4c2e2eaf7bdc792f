"""One record of a run: which rules apply to it, and what it becomes."""
