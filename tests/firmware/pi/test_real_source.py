"""Everything that we ask of picamera2 exists in the real package.

It cannot be imported without libcamera, so its source is parsed. The camera runs on the fake through a spy,
which notes each name and argument as it is really used.
"""

import ast
import os
import re
import sys
from importlib import metadata

import pytest

from firmware.cameras.pi.camera import PiCamera
from firmware.cameras.source import CameraStalled
from tests.fakes import picamera2 as fake

# picamera2 passes controls through by name, so its source has no list of them. The rest of ours appear in
# it; these are in libcamera's control_ids_core.yaml and the Raspberry Pi IPA's ipa_base.cpp.
ONLY_IN_LIBCAMERA = {"AwbEnable", "ColourGains", "Sharpness", "LensPosition"}


@pytest.fixture(scope="module")
def source():
    """The text of each of the package's modules."""
    try:
        files = metadata.files("picamera2")
    except metadata.PackageNotFoundError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs: pip install --no-deps picamera2")
    return {str(file): file.read_text() for file in files if file.suffix == ".py"}


def members(source, module, class_name):
    """Each method of a real class, and its parameters; None for a property."""
    tree = ast.parse(source[f"picamera2/{module}.py"])
    found = next(node for node in tree.body if getattr(node, "name", None) == class_name)
    return {
        node.name: None
        if any(
            ast.unparse(mark) == "property" or "setter" in ast.unparse(mark) for mark in node.decorator_list
        )
        else [arg.arg for arg in node.args.args if arg.arg not in ("self", "cls")]
        for node in found.body
        if isinstance(node, ast.FunctionDef)
    }


def constants(source, module, function_name):
    """The strings in a real function."""
    tree = ast.parse(source[f"picamera2/{module}.py"])
    function = next(node for node in ast.walk(tree) if getattr(node, "name", None) == function_name)
    return {node.value for node in ast.walk(function) if isinstance(node, ast.Constant)}


@pytest.fixture
def uses(rig, monkeypatch):
    """(class, member, arguments, keywords) for each use by our code in a camera's whole life."""
    noted = []

    def spy(instance, name):
        value = object.__getattribute__(instance, name)
        caller = sys._getframe(1).f_globals["__name__"]
        if not caller.startswith("firmware.") or caller == fake.__name__:
            return value
        if not callable(value):
            noted.append((type(instance).__name__, name, None, None))
            return value

        def call(*args, **keywords):
            noted.append((type(instance).__name__, name, args, keywords))
            return value(*args, **keywords)

        return call

    for spied in (fake.Picamera2, fake.CompletedRequest):
        monkeypatch.setattr(spied, "__getattribute__", spy, raising=False)
    camera = PiCamera()
    camera.open()
    camera.newest()
    camera.still()
    rig.cable_dropped = True
    with pytest.raises(CameraStalled):
        camera.settle()
    camera.close()
    return noted


def test_every_method_and_parameter_that_we_use_is_real(source, uses):
    real = {
        "Picamera2": members(source, "picamera2", "Picamera2"),
        "CompletedRequest": members(source, "request", "CompletedRequest"),
    }
    assert {"captured_request", "sensor_modes", "make_array", "close"} <= {name for _, name, _, _ in uses}
    for owner, name, args, keywords in uses:
        parameters = real[owner][name]
        if args is None:
            assert parameters is None, f"{name} is not a property"
        else:
            assert len(args) <= len(parameters), name
            assert set(keywords) <= set(parameters[len(args) :]), name


def test_a_tuning_is_loaded_and_given_as_we_do_it(source):
    real = members(source, "picamera2", "Picamera2")
    assert (real["load_tuning_file"][0], real["find_tuning_algo"]) == ("tuning_file", ["tuning", "name"])
    assert "tuning" in real["__init__"]


def test_every_key_and_format_of_our_configuration_is_real(source, uses):
    asked = next(keywords for _, name, _, keywords in uses if name == "create_video_configuration")
    for stream in ("main", "lores"):
        assert set(asked[stream]) <= constants(source, "picamera2", "_make_initial_stream_config")
        assert f'"{asked[stream]["format"]}"' in source["picamera2/formats.py"]
    assert set(asked["sensor"]) <= constants(source, "picamera2", "check_camera_config")
    assert f"ColorSpace.{asked['colour_space']}()" in source["picamera2/picamera2.py"]


def test_cameras_and_modes_are_described_by_the_keys_that_we_read(source):
    assert {"size", "bit_depth", "fps", "crop_limits"} <= constants(source, "picamera2", "sensor_modes")
    assert {"Model", "Id"} <= constants(source, "picamera2", "global_camera_info")


def test_every_control_and_metadata_name_that_we_use_is_real(source, uses, rig):
    rig.cable_dropped = False
    camera = sys.modules["picamera2"].Picamera2()
    camera.configure(camera.create_video_configuration())
    camera.start()
    names = {control for _, name, args, _ in uses if name == "set_controls" for control in args[0]}
    names |= set(camera.capture_request().get_metadata())
    text = "\n".join(source.values())
    assert {name for name in names if not re.search(rf"\b{name}\b", text)} == ONLY_IN_LIBCAMERA
    for value in ("AfModeEnum.Auto", "AfTriggerEnum.Start", "AfStateEnum.Focused", "AfStateEnum.Failed"):
        assert f"controls.{value}" in text


def test_the_failures_that_we_recognise_are_worded_as_the_real_ones(source):
    text = source["picamera2/picamera2.py"]
    assert "No camera number" in text
    assert 'raise RuntimeError("Camera __init__ sequence did not complete.") from e' in text
    assert "from concurrent.futures import TimeoutError" in source["picamera2/__init__.py"]
