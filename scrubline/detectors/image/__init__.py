"""Detectors that look at pixels: faces, lines of text, vehicle plates and 2-D codes."""

import cv2

cv2.setNumThreads(1)  # a run has one worker for each core
