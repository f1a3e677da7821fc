"""Keeps idle threads from costing CPU and memory."""

import ctypes
import os
import platform

# Our matrices are small, and the pools' workers spin between calls: they cost CPU and save no time.
POOL_SIZES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM")
MAX_THREADS = 4
M_ARENA_MAX = -8  # from glibc's malloc.h
# glibc allows eight heaps to a core, and each keeps the frames that a decoder's thread has freed in it.
MAX_ARENAS = 2


def calm_thread_pools(*, is_serving: bool = False) -> None:
    """Ask for one thread each and few heaps, unless the user chose otherwise.

    Call it before numpy or cv2 is imported.
    """
    if is_serving:  # players wait for each rest to be read, and the network can share its work out
        os.environ.setdefault("OPENCV_FOR_THREADS_NUM", str(min(os.cpu_count() or 1, MAX_THREADS)))
        os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER", "0")
    for name in POOL_SIZES:
        os.environ.setdefault(name, "1")
    # With these, a webcam on Windows can take minutes to open.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, MAX_ARENAS)
