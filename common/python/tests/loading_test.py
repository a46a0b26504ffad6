"""Loading files, editing them, and compiling their templates. Each load costs seconds."""

import json
import os
from unittest import mock

import kernel_course
import numpy as np
from kernel_course import ArgumentError, CompileError, Error, LaunchError, toolchain
from support import IS_SIMULATED, TESTS, TestCase

ANSWER = """#include "value.h"
__global__ void answer(int* out) { *out = VALUE + EXTRA; }
template <class T> __global__ void unused(T*) {}
"""


class Loading(TestCase):
    def test_an_edited_file_is_loaded_beside_its_old_self(self) -> None:
        folder = self.new_folder()
        file = folder / "<b>é, $x.cu"
        file.write_text(ANSWER)
        (folder / "value.h").write_text("#define VALUE 10\n")
        old = kernel_course.load(file, "-DEXTRA=1")
        (folder / "value.h").write_text("#define VALUE 20\n")
        new = kernel_course.load(str(file), ["-DEXTRA=2"], gpu="t4" if IS_SIMULATED else None)

        out = np.zeros(2, np.int32)
        old.answer[1, 1](out[:1])
        run = new.answer[1, 1](out[1:])
        self.assertEqual(out.tolist(), [11, 22])
        self.assertIn("on a T4" if IS_SIMULATED else "measured", str(run))
        self.assertNotIn("<b>", old._repr_html_() + run._repr_html_())
        with self.assertRaisesRegex(Error, "has changed; load it again"):
            old.unused[1, 1](out)

    def test_an_inline_function_that_never_ends(self) -> None:
        file = self.new_folder() / "hang.cu"
        file.write_text("inline void hang() { for (volatile int flag = 0; flag == 0;) {} }")
        with self.assertRaisesRegex(LaunchError, "stopped after 0.1 s"):
            kernel_course.load(file, timeout=0.1).hang()

    def test_what_cannot_be_loaded(self) -> None:
        file = self.new_folder() / "broken.cu"
        with self.assertRaises(FileNotFoundError):
            kernel_course.load(file)
        file.write_text("\n__global__ void k() { oops = 1; }\n")
        with self.assertRaisesRegex(CompileError, r"broken.cu[:(]2.*oops"):
            kernel_course.load(file, "-std=c++17")
        with self.assertRaisesRegex(ArgumentError, "for the simulator"):
            kernel_course.load(file, backend="gpu", gpu="t4")

    def test_templates_are_compiled_when_they_are_needed(self) -> None:
        kernels = kernel_course.load(TESTS / "templates.cu")
        kernels.set_variable("offset", 1)
        x, integers = np.ones(2, np.float32), np.full(2, 5, np.int64)
        kernels.maths.multiply[1, 2](x, 2.5)
        kernels.multiply[1, 2](factor=3, x=integers)
        self.assertEqual([x.tolist(), integers.tolist()], [[3.5, 3.5], [16, 16]])

        out = np.zeros(1, np.int32)
        with self.assertRaisesRegex(ArgumentError, r'kernels\["constant<'):
            kernels.constant[1, 1](out)
        kernels["constant<3 + 4>"][1, 1](out)
        self.assertEqual(out[0], 7)

        self.assertEqual(kernels.next_number(), 1)
        with self.assertRaisesRegex(Error, "would reset the variable `next_number::calls`"):
            kernels["constant<8>"]
        self.assertEqual(kernels.next_number(), 2)

    def test_the_cells_of_the_colab_notebook(self) -> None:
        notebook = json.loads((TESTS.parents[2] / "docs/colab.ipynb").read_text(encoding="utf-8"))
        cells = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
        first_line, _, code = next(c for c in cells if c.startswith("%%writefile")).partition("\n")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.new_folder())
        with open(first_line.split()[1], "w") as file:
            file.write(code)
        variables: dict[str, object] = {"course": str(TESTS.parents[2])}
        with mock.patch.dict(os.environ, CLICOLOR_FORCE="1"):  # A notebook's kernel sets this.
            self.assertIsNone(toolchain.for_gpu("sim"))
            exec(next(cell for cell in cells if "kernel_course.load" in cell), variables)
        self.assertIsInstance(variables["run"], kernel_course.Run)
