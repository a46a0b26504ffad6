"""Host functions, with pointers of each kind and with results."""

import numpy as np
from kernel_course import ArgumentError, FindingError, Run
from support import TestCase, floats, kernels, line_with, simulator_only


class HostFunctions(TestCase):
    def test_one_that_expects_device_pointers(self) -> None:
        for solve in kernels().solve, kernels().solve.with_pointers("device"):
            x, out = floats(100), np.zeros(100, np.float32)
            self.assertIsInstance(solve(x, out, 100), Run)
            np.testing.assert_array_equal(out, 2 * x * 3)

    def test_one_that_expects_host_pointers(self) -> None:
        for solve in kernels().solve_from_host, kernels().solve_from_host.with_pointers("host"):
            x, out = floats(100), np.zeros(100, np.float32)
            self.assertEqual(solve(x, out, 100), (x + 2 * x)[0])
            np.testing.assert_array_equal(out, 2 * x)
            self.assertRegex(str(kernels().last_run), "estimated|measured")

    @simulator_only
    def test_the_wrong_kind_of_pointer_is_a_finding(self) -> None:
        with self.assertRaisesRegex(FindingError, "host pointer|host memory"):
            kernels().solve.with_pointers("host")(floats(4), floats(4), 4)
        with self.assertRaisesRegex(FindingError, line_with("x[i] = 0")):
            kernels().clear.with_pointers("device")(floats(4), 4)

    def test_a_write_just_past_an_array_is_found(self) -> None:
        for clear in kernels().clear, kernels().clear.with_pointers("host"):
            x = floats(5)
            with self.assertRaisesRegex(FindingError, "out-of-bounds"):
                clear(x, 6)
            clear(x, 5)
            self.assertFalse(x.any())

    def test_values_and_results(self) -> None:
        self.assertEqual(kernels().mix(-3, 0.5, 2**40, 0.25), 2**38 - 1.5)
        self.assertEqual(kernels().main(), 14)
        self.assertEqual(kernels().heavier((65, 1.5), 3).item(), (65, 4.5))
        length = np.zeros(1, np.int32)
        kernels().measure("naïve", length)
        self.assertEqual(length[0], 6)
        with self.assertRaisesRegex(ArgumentError, "`length`"):
            kernels().measure("", 0)
