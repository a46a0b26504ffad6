"""A time is labelled as what it is, in a terminal and in a notebook."""

import unittest

import numpy as np
from support import IS_SIMULATED, TestCase, floats, kernels, simulator_only


class Results(TestCase):
    @simulator_only
    def test_an_estimate_and_a_report(self) -> None:
        small, large = (
            kernels().scale[n // 256, 256](floats(n), np.zeros(n, np.float32), 2, n)
            for n in (256, 1 << 19)
        )
        assert small.estimate and large.estimate and small.report
        self.assertIsNone(small.measurement)
        self.assertLess(small.estimate.ms, large.estimate.ms)
        self.assertEqual(small.estimate.gpu, "h100")
        self.assertRegex(repr(small), r"^scale<<<1, 256>>>: about .* ms on an H100, estimated")
        self.assertIn("no findings", str(small))
        self.assertIn("sectors", str(small.report))
        self.assertIn("scale&lt;&lt;&lt;1, 256", small._repr_html_())
        self.assertIn("<iframe", small._repr_html_())
        self.assertNotIn("<style>", small._repr_html_())
        page = self.new_folder() / "report.html"
        small.report.save(page)
        self.assertIn("factor * in[i]", page.read_text(encoding="utf-8"))

    @simulator_only
    def test_a_host_function_has_the_sum_of_its_launches(self) -> None:
        one = kernels().scale[1, 64](floats(64), floats(64), 2, 64).estimate
        both = kernels().solve(floats(64), floats(64), 64).estimate
        assert one
        self.assertGreater(both.ms, 1.5 * one.ms)
        self.assertIn("All launches", str(both))
        self.assertIsNone(kernels().clear(floats(1), 1).estimate)

    @unittest.skipIf(IS_SIMULATED, "it takes a GPU")
    def test_a_measurement_names_the_card(self) -> None:
        run = kernels().scale[1, 64](floats(64), floats(64), 2, 64)
        assert run.measurement
        self.assertIsNone(run.estimate)
        self.assertGreater(run.measurement.ms, 0)
        self.assertRegex(run.measurement.gpu, r"\w+ \w+")
        self.assertIn(f"ms on {run.measurement.gpu}, measured", run._repr_html_())
