"""Keeps the numerical libraries from spending CPU on idle threads."""

import os

# Our matrices are small, and the pools' workers spin between calls: they cost CPU and save no time.
POOL_SIZES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def calm_thread_pools() -> None:
    """Ask for one thread each, unless the user chose otherwise. Call it before numpy or cv2 is imported."""
    for name in POOL_SIZES:
        os.environ.setdefault(name, "1")
