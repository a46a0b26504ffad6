"""Kernels get the right arguments, and give the right results."""

import contextlib
import io
from typing import Any

import numpy as np
from kernel_course import ArgumentError, FindingError
from support import TestCase, floats, kernels


class Names(TestCase):
    def test_every_kind_of_name_is_found(self) -> None:
        k, out = kernels(), np.zeros(1, np.int32)
        found = [k.is_static, k.is_c, k.is_unnamed, k.outer.inner.twin, k.only_child]
        for expected, kernel in enumerate([*found, k["other::twin"]], 1):
            kernel[1, 1](out)
            self.assertEqual(out[0], expected)

    def test_a_wrong_name_is_explained(self) -> None:
        with self.assertRaisesRegex(AttributeError, "did you mean `scale`"):
            kernels().scael  # noqa: B018
        with self.assertRaisesRegex(AttributeError, "__device__ function"):
            kernels().weight_at  # noqa: B018
        with self.assertRaisesRegex(ArgumentError, "other::twin or outer::inner::twin"):
            kernels().twin  # noqa: B018
        with self.assertRaisesRegex(ArgumentError, r"is a kernel; launch it as count\[grid"):
            kernels().count()
        with self.assertRaisesRegex(ArgumentError, "is a host function"):
            kernels().leave[1, 1](0)

    def test_the_file_lists_its_functions(self) -> None:
        listing = str(kernels())
        self.assertIn("__global__ void scale(const float* in, float* out, float factor", listing)
        self.assertIn("float solve_from_host(const float* in, float* out, int n)", listing)
        self.assertNotIn("cudaMalloc", listing)
        self.assertIn("scale", dir(kernels()))

    def test_a_number_chooses_its_overload(self) -> None:
        out = np.zeros(1, np.int32)
        for value, expected in (7, 1), (7.0, 2), (np.float32(7), 2), (np.uint8(7), 3):
            kernels().which[1, 1](out, value)
            self.assertEqual(out[0], expected)
        with self.assertRaisesRegex(ArgumentError, "fit several"):
            kernels().which[1, 1](out, np.int16(7))


class Shapes(TestCase):
    def test_grids_and_blocks_are_integers_or_tuples(self) -> None:
        out = np.zeros(6, np.uint32)
        kernels().shape[(2, 3, 4), (5, np.int64(6))](out)
        self.assertEqual(out.tolist(), [2, 3, 4, 5, 6, 1])
        kernels().shape[np.int32(7), [8], 0](out)
        self.assertEqual(out.tolist(), [7, 1, 1, 8, 1, 1])

    def test_dynamic_shared_memory_may_exceed_48_kilobytes(self) -> None:
        for first in 0, 15_000:
            x = np.arange(64, dtype=np.int32)
            kernels().reverse[1, 64, 0, 4 * (first + 64)](x, first)
            self.assertEqual(x.tolist(), list(range(63, -1, -1)))

    def test_a_bad_configuration_is_refused(self) -> None:
        cases: list[tuple[Any, str]] = [
            (4, r"needs \[grid, block\]"),
            ((2.5, 32), "the grid needs integers.*//"),
            ((0, 32), "the grid needs integers from 1"),
            ((1, 2**32 + 1), "the block needs integers from 1"),
            ((1, (1, 1, 1, 1)), "three dimensions"),
            ((1, 32, 256), "shared memory is the fourth"),
            ((1, 32, 0, -1), "the shared memory needs"),
        ]
        for configuration, words in cases:
            with self.assertRaisesRegex(ArgumentError, words):
                kernels().scale[configuration]


class Values(TestCase):
    def test_each_integer_type_takes_its_whole_range_and_no_more(self) -> None:
        for dtype in "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8":
            out, limits = np.ones(1, dtype), np.iinfo(np.dtype(dtype))
            for value in limits.min, limits.max:
                kernels().store[1, 1](out, value)
                self.assertEqual(out.item(), value)
            for value in limits.min - 1, limits.max + 1:
                with self.assertRaisesRegex(ArgumentError, f"from {limits.min} to {limits.max}"):
                    kernels().store[1, 1](out, value)

    def test_the_other_dtypes(self) -> None:
        cases = [("?", True), ("f2", 0.1), ("f4", 0.1), ("f8", 0.1), ("f4", -np.inf), ("f4", 3)]
        for dtype, value in [*cases, ("c8", 0.1 + 2j), ("c16", 0.1 - 2j), ("f4", np.array(0.5))]:
            out = np.zeros(1, dtype)
            kernels().store[1, 1](out, value)
            self.assertEqual(out[0], np.array(value).astype(dtype))
        for dtype, too_large in ("f2", 70_000.0), ("f4", 1e39), ("f8", 10**400):
            with self.assertRaisesRegex(ArgumentError, "within its range"):
                kernels().store[1, 1](np.zeros(1, dtype), too_large)

    def test_bfloat16_is_given_as_bits_or_as_a_number(self) -> None:
        out = np.zeros(2, np.float32)
        kernels().widen[1, 1](np.array([0x4049], np.uint16), 1 + 3 / 256, out)
        self.assertEqual(out.tolist(), [3.140625, 1 + 4 / 256])  # A tie rounds to even.
        with self.assertRaisesRegex(ArgumentError, "`extra`.*within its range"):
            kernels().widen[1, 1](np.zeros(1, np.uint16), 3.4e38, out)

    def test_a_float4_pointer_takes_floats_even_from_an_odd_address(self) -> None:
        out = np.zeros(2, np.float32)
        kernels().sum_fours[1, 2](np.arange(9, dtype=np.float32)[1:], out)
        self.assertEqual(out.tolist(), [10, 26])

    def test_structs(self) -> None:
        members = [("kind", "i1"), ("mass", "f8")]
        particles = np.array([(0, 0), (3, 1.5)], np.dtype(members, align=True))
        out = np.zeros(3, np.float32)
        kernels().weigh[1, 1]((1, out), particles)
        kernels().weigh[1, 1](particles=particles, into={"elements": out, "width": 2})
        self.assertEqual(out.tolist(), [0, 4.5, 4.5])
        with self.assertRaisesRegex(ArgumentError, "`particles`.*offsets"):
            kernels().weigh[1, 1]((1, out), particles.astype(members))
        with self.assertRaisesRegex(ArgumentError, "`into.width`"):
            kernels().weigh[1, 1]((1.5, out), particles)

    def test_a_bad_argument_is_refused_by_name(self) -> None:
        x = floats(8)
        cases: list[tuple[tuple[object, ...], str]] = [
            ((x, x, 2), "takes 4 arguments, but it got 3; add `n`"),
            ((x, x, 2, 8, 8), "takes 4 arguments, but it got 5"),
            ((x.astype("f8"), x, 2, 8), "`in`.*float32, but it got an array of float64"),
            ((x, x.astype(">f4"), 2, 8), "`out`.*>f4"),
            ((x, x.astype("i4"), 2, 8), "`out`.*int32"),
            ((x.tolist(), x, 2, 8), r"`in`.*got a list; make one with np.array\("),
            ((x, 0, 2, 8), "`out`.*needs a NumPy array"),
            ((x[::2], x, 2, 4), "`in`.*C-contiguous"),
            ((x, x.reshape(2, 4).T, 2, 8), "`out`.*C-contiguous.*column-major"),
            ((x, x, x, 8), "`factor`.*needs a real number"),
            ((x, x, "2", 8), "`factor`.*got a str"),
            ((x, x, 2, 8.0), "`n`.*needs an integer"),
            ((x, x, 2, np.int64(2**31)), "`n`.*2147483647"),
        ]
        for arguments, words in cases:
            with self.assertRaisesRegex(ArgumentError, words):
                kernels().scale[1, 8](*arguments)
        np.testing.assert_array_equal(x, floats(8))


class Arrays(TestCase):
    def test_a_large_launch_gives_all_its_results(self) -> None:
        n = 1_000_003
        x, out = floats(n), np.zeros(n, np.float32)
        kernels().scale[n // 256 + 1, 256](x, out, 0.5, n)
        np.testing.assert_array_equal(out, x / 2)

    def test_the_same_array_twice(self) -> None:
        x = floats(8)
        kernels().scale[1, 8](x, x, 2, 8)
        np.testing.assert_array_equal(x, 2 * floats(8))

    def test_overlapping_views_overlap_on_the_device(self) -> None:
        x, apart = floats(8), np.zeros(1, np.int64)
        kernels().distance[1, 1](x[3:], x[:5], apart)
        self.assertEqual(apart[0], -12)
        kernels().scale[1, 2](x[:7], x[2:], 2, 2)
        np.testing.assert_array_equal(x[2:], [*(2 * x[:2]), *floats(8)[4:]])

    def test_a_read_only_array_may_be_read_but_not_written(self) -> None:
        x, out = floats(8), np.zeros(8, np.float32)
        x.flags.writeable = False
        kernels().scale[1, 8](x, out, 2, 8)
        np.testing.assert_array_equal(out, 2 * x)
        with self.assertRaisesRegex(FindingError, "element 3 of `x`.*read-only"):
            kernels().poke[1, 1](x, 3)

    def test_empty_arrays_and_null_pointers(self) -> None:
        kernels().scale[1, 32](floats(0), None, 2, 0)
        with self.assertRaisesRegex(FindingError, "`x`"):
            kernels().poke[1, 1](floats(0), 0)

    def test_variables_of_the_device(self) -> None:
        kernels().set_variable("weights", np.array([1, 2, 3, 4], np.float32))
        kernels().set_variable("total", 100)
        kernels().count[2, 4]()
        self.assertEqual(kernels().get_variable("total"), 120)
        self.assertEqual(kernels().get_variable("weights").tolist(), [1, 2, 3, 4])
        with self.assertRaisesRegex(ArgumentError, "has 16 bytes, not 20"):
            kernels().set_variable("weights", floats(5))

    def test_printf_goes_to_pythons_stdout_once(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            kernels().greet[1, 2](7)
        self.assertEqual(printed.getvalue(), "<b>thread 0 has 7</b>\n<b>thread 1 has 7</b>\n")
