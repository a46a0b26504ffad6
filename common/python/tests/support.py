"""What the tests share. They run on whichever back end COURSE_BACKEND names."""

import functools
import os
import tempfile
import unittest
from pathlib import Path

import kernel_course
import numpy as np
from numpy.typing import NDArray

TESTS = Path(__file__).parent
IS_SIMULATED = os.environ.get("COURSE_BACKEND") != "gpu"
simulator_only = unittest.skipUnless(IS_SIMULATED, "only the simulator does this")


@functools.cache
def kernels() -> kernel_course.Kernels:
    return kernel_course.load(TESTS / "kernels.cu", loop_limit=200_000 if IS_SIMULATED else None)


def floats(count: int) -> NDArray[np.float32]:
    return np.random.default_rng(count).random(count, dtype=np.float32)


def line_with(text: str) -> str:
    """Gives the place of a line of kernels.cu, as a finding names it."""
    lines = (TESTS / "kernels.cu").read_text().splitlines()
    return f"kernels.cu:{next(i for i, line in enumerate(lines, 1) if text in line)} "


class TestCase(unittest.TestCase):
    def new_folder(self) -> Path:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def assert_next_launch_works(self) -> None:
        x, out = floats(5), np.zeros(5, np.float32)
        kernels().scale[1, 32](x, out, 2, 5)
        np.testing.assert_array_equal(out, 2 * x)
