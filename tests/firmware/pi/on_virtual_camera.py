"""Runs our `PiCamera` on the real picamera2 and libcamera's virtual camera. Not part of the suite.

    python tests/firmware/pi/on_virtual_camera.py PICTURE.jpg

It needs root in a scratch Debian 13, since it writes libcamera's virtual.yaml. From apt: python3-libcamera,
libcamera-ipa, python3-numpy, python3-pil, python3-prctl and python3-piexif. With `pip install --no-deps`:
picamera2, videodev2, simplejpeg and opencv-python-headless.

The shims below stand in for what that camera lacks. Its one NV12 stream serves as both of ours.
"""

import mmap
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[3]))
SIZE = (1536, 864)
CONFIG = Path("/usr/share/libcamera/pipeline/virtual/virtual.yaml")


def shim():
    sys.modules["kms"] = sys.modules["pidng.core"] = sys.modules["pidng.camdefs"] = MagicMock()
    import libcamera
    import picamera2
    from picamera2.allocators.allocator import Allocator, Sync

    class WholeBuffer(Sync):
        def __init__(self, allocator, buffer, write):
            self.memory = allocator.mapped_buffers[buffer]

        def __enter__(self):
            return self.memory

        def __exit__(self, *_):
            pass

    class MemoryFiles(Allocator):
        def allocate(self, configuration, _):
            self.sync, self.mapped_buffers = WholeBuffer, {}
            luma = SIZE[0] * SIZE[1]
            for _ in range(configuration.at(0).buffer_count):
                file = os.memfd_create("frame")
                os.ftruncate(file, luma * 3 // 2)
                planes = [libcamera.FrameBuffer.Plane(), libcamera.FrameBuffer.Plane()]
                for plane, (offset, length) in zip(planes, ((0, luma), (luma, luma // 2)), strict=True):
                    plane.fd, plane.offset, plane.length = file, offset, length
                self.mapped_buffers[libcamera.FrameBuffer(planes)] = mmap.mmap(file, luma * 3 // 2)

        def buffers(self, stream):
            return list(self.mapped_buffers)

    real, request = picamera2.Picamera2, picamera2.CompletedRequest
    configure, process, make_array = real.configure, real.process_requests, request.make_array

    def one_stream(camera, config):
        configure(camera, config | {"lores": None})
        camera.camera_config["lores"] = camera.camera_config["main"]

    def paced(camera, display):
        time.sleep(0.03)
        process(camera, display)

    def as_i420(self, _):
        nv12 = make_array(self, "main")
        # It passes on the JPEG's full range, whatever colour space is asked for.
        luma = cv2.convertScaleAbs(nv12[: SIZE[1]], alpha=219 / 255, beta=16)
        chroma = cv2.convertScaleAbs(nv12[SIZE[1] :], alpha=224 / 255, beta=15.6)
        return np.concatenate([luma, chroma.reshape(-1, 2).T.reshape(-1, SIZE[0])])

    picamera2.picamera2.DmaAllocator = MemoryFiles
    libcamera.FrameMetadata.status = libcamera.FrameMetadata.Status.Success
    real._get_raw_modes = lambda _: [{"format": "NV12", "size": SIZE}]
    real.sensor_modes = [{"size": SIZE, "bit_depth": 8, "fps": 30, "crop_limits": (0, 0, *SIZE)}]
    real.configure, real.process_requests, request.make_array = one_stream, paced, as_i420


def timed(action):
    start_s = time.monotonic()
    try:
        outcome = action() or "done"
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    return f"{outcome} ({time.monotonic() - start_s:.1f} s)"


def main(picture):
    CONFIG.parent.mkdir(parents=True, exist_ok=True)
    CONFIG.write_text(
        f'"Virtual0":\n  supported_formats:\n  - width: {SIZE[0]}\n    height: {SIZE[1]}\n'
        f'  frames:\n    path: "{picture.resolve()}"\n  model: "virtual"\n'
    )
    shim()
    from firmware.cameras.pi.camera import BUFFERS, PiCamera

    camera = PiCamera()
    print("open:", timed(camera.open), camera.name, sorted(camera._camera.camera_controls))
    print("100 frames:", timed(lambda: {camera.newest().bgr.shape for _ in range(100)}))
    expected = cv2.resize(cv2.imread(str(picture)), SIZE)
    print("still, mean difference from the file:", cv2.absdiff(camera.still().bgr, expected).mean().round(1))
    print("second camera:", timed(PiCamera().open))
    held = [camera._camera.capture_request(wait=2.0) for _ in range(BUFFERS)]
    print(f"with {len(held)} requests held:", timed(camera.newest))
    print("close:", timed(camera.close))
    print("reopen:", timed(camera.open), timed(lambda: camera.newest().bgr.shape))
    camera.close()
    CONFIG.unlink()
    subprocess.run([sys.executable, __file__], check=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(Path(sys.argv[1]))
    else:
        shim()
        from firmware.cameras.pi.camera import PiCamera

        print("no camera:", timed(PiCamera().open))
