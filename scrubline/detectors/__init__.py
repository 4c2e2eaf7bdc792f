"""Record to findings. Changes nothing."""
