"""ONNX Runtime, set up as every image model needs it."""

from typing import Any


def open_session(model: bytes, gpu: bool) -> Any:
    """A silent ONNX Runtime session on one thread."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it keeps a plan for each input shape, and shapes seldom repeat
    cuda = gpu and "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    providers = ["CUDAExecutionProvider"] * cuda + ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(model, options, providers=providers)
