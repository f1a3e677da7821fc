"""The training command, at a small share of its work."""

import importlib.util
import json
import os

import cv2
import numpy as np
import pytest

from scorer.pieces import fitted
from scorer.pieces.seeing.network import INPUTS, OUTPUTS
from training.__main__ import main

needs_torch = pytest.mark.skipif(
    not (importlib.util.find_spec("torch") or os.environ.get("CI")),
    reason="./run train --help installs PyTorch",
)


def train(part, folder, share):
    main([str(folder), "--only", part, "--share", str(share), "--output", str(folder), "--jobs", "1"])


@needs_torch
def test_a_few_steps_give_a_network_that_opencv_runs_and_a_second_run_carries_on(tmp_path, capsys):
    train("pieces", tmp_path, 0.0001)
    weights = (tmp_path / "network.onnx").read_bytes()
    network = cv2.dnn.readNetFromONNX(np.frombuffer(weights, np.uint8))
    network.setInput(np.zeros((1, INPUTS, 64, 96), np.float32))
    outputs = network.forward()
    assert outputs.shape == (1, OUTPUTS, 32, 48) and np.isfinite(outputs).all()
    assert "held out" in capsys.readouterr().out

    train("pieces", tmp_path, 0.0001)
    assert "held out" not in capsys.readouterr().out
    assert (tmp_path / "network.onnx").read_bytes() == weights


def test_the_calibrators_write_the_weights_that_the_product_reads(tmp_path):
    train("calibrators", tmp_path, 0.001)
    written = json.loads((tmp_path / fitted.FILE).read_text())
    assert written.keys() == {
        "pairs",
        "piece",
        "faint piece",
        "hidden",
        "stack",
        "colour",
        "face",
        "name",
        "game",
        "variances",
        "tails",
        "correlations",
    }
    assert all(written[model].keys() == fitted.weights(model).keys() for model in ("piece", "colour", "game"))


def test_the_correlation_of_views_is_fitted(tmp_path, capsys):
    train("views", tmp_path, 0.001)
    written = json.loads((tmp_path / fitted.FILE).read_text())["correlations"]
    assert all(0 < written[kind] <= 1 for kind in ("coin", "stone"))
    assert "intervals cover" in capsys.readouterr().out
