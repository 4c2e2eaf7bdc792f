"""What was done to an output: manifest, verify, trace, forget, report."""
