import cv2
import numpy as np
from scrubline.detectors.image.geometry import as_rgb, box_around, resized
from scrubline.findings import Finding


def find_faces(pixels, model, thorough, min_score):
    pixels = as_rgb(pixels)
    scale = min(1, 1280 / max(pixels.shape))
    d = model(resized(pixels, scale), min_score or 0.4)
    d[:, :4] /= scale
    keep = cv2.dnn.NMSBoxes(np.column_stack([d[:, :2], d[:, 2:4] - d[:, :2]]).tolist(), d[:, 4].tolist(), 0.0, 0.3)
    return [
        Finding(
            "FACE",
            score=float(r[4]),
            detector="yunet@1",
            box=box_around(r[:4].reshape(2, 2), pixels.shape, 0.15 * (r[2:4] - r[:2])),
        )
        for r in d[list(keep)]
    ]
