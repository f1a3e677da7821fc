"""Runs the small networks that `python -m training` fits."""

from functools import cache
from importlib.resources import files
from threading import Lock

import cv2
import numpy as np

from calibration.arrays import Floats

# From log B, G and R to lightness, red against green, and blue against both, with a spread of about 1.
OPPONENT = np.array([[0.9, 0.9, 0.9], [0, -2.6, 2.6], [2.6, -1.3, -1.3]], np.float32)

_running = Lock()  # a cv2 network keeps its input between two calls


@cache
def _network(package: str, name: str) -> cv2.dnn.Net:
    weights = files(package).joinpath(f"{name}.onnx").read_bytes()
    return cv2.dnn.readNetFromONNX(np.frombuffer(weights, np.uint8))


def run_network(package: str, name: str, inputs: Floats) -> Floats:
    """From (channels, rows, columns) to the same."""
    with _running:
        _network(package, name).setInput(inputs[None])
        return np.array(_network(package, name).forward()[0], np.float32)
