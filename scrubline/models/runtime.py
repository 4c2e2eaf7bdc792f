"""How this process may load models. A run sets it in each worker before any model is loaded."""

from dataclasses import dataclass


@dataclass
class Runtime:
    offline: bool = False  # never contact the hub
    gpu: bool = False  # put `hf:` and ONNX models on this worker's GPU


runtime = Runtime()
