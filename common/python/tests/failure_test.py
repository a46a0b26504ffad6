"""Whatever goes wrong is an exception, and the next launch works."""

import contextlib
import html
import io
import re
import signal

import numpy as np
from kernel_course import FindingError, KernelWarning, LaunchError
from support import IS_SIMULATED, TestCase, floats, kernels, line_with, simulator_only


class PressesCtrlC(io.StringIO):
    """Interrupts the call as soon as the call has printed something."""

    def write(self, text: str) -> int:
        if text:
            signal.raise_signal(signal.SIGINT)
        return len(text)


class Failures(TestCase):
    def tearDown(self) -> None:
        self.assert_next_launch_works()

    def test_a_write_is_found_at_exactly_the_ends_of_a_view(self) -> None:
        whole = np.zeros(9, np.float32)
        for index in -1, 5:
            with self.assertRaisesRegex(FindingError, "out-of-bounds.*`x`") as caught:
                kernels().poke[1, 1](whole[2:7], index)
            self.assertIn(
                f"x[{index}]" if IS_SIMULATED else f"element {index}", str(caught.exception)
            )
        for index in 0, 4:
            kernels().poke[1, 1](whole[2:7], index)
        self.assertEqual(whole.nonzero()[0].tolist(), [2, 6])

    @simulator_only
    def test_so_is_a_read_even_if_the_next_argument_lies_there(self) -> None:
        whole = floats(6)
        with self.assertRaisesRegex(FindingError, line_with("*out = x[index]")):
            kernels().peek[1, 1](whole[:5], 5, whole[5:])

    @simulator_only
    def test_a_race_names_both_lines_and_leaves_the_array_alone(self) -> None:
        x = np.arange(64, dtype=np.int32)
        with self.assertRaisesRegex(FindingError, "race on shared array `copy`") as caught:
            kernels().racy[1, 64](x)
        self.assertIn(line_with("  copy[threadIdx.x] = x"), caught.exception.findings[0])
        self.assertIn(line_with("copy[63 - threadIdx.x]"), caught.exception.findings[0])
        self.assertEqual(x.tolist(), list(range(64)))
        report = caught.exception.report
        assert report
        self.assertIn("<script>alert", html.unescape(report.page))
        self.assertNotIn("<script>alert", report.page)
        frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', report._repr_html_())
        assert frame
        self.assertEqual(html.unescape(frame[1]), report.page)

    @simulator_only
    def test_a_warning_is_no_exception(self) -> None:
        out = np.zeros(1, np.float32)
        with self.assertWarnsRegex(KernelWarning, "infinity") as caught:
            kernels().scale[1, 1](np.full(1, 1e20, np.float32), out, 1e20, 1)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(out[0], np.inf)

    @simulator_only
    def test_an_endless_kernel(self) -> None:
        with self.assertRaisesRegex(FindingError, line_with("while (*flag == 0)")):
            kernels().spin[1, 1](np.zeros(1, np.int32))

    def test_an_illegal_launch_and_a_trap(self) -> None:
        with self.assertRaisesRegex(LaunchError, "illegal launch|invalid") as caught:
            kernels().count[1, 2048]()
        self.assertNotRegex(str(caught.exception), r"\.c:\d")  # Python's own C is not the user's.
        with self.assertRaisesRegex(LaunchError, "stop"):
            kernels().stop[1, 1]()

    def test_a_crash_of_the_host_keeps_the_variables_that_python_set(self) -> None:
        kernels().set_variable("total", 42)
        words = line_with("*null = 1") if IS_SIMULATED else "crashed"
        with self.assertRaisesRegex(LaunchError, words):
            kernels().crash(None)
        self.assertEqual(kernels().get_variable("total"), 42)

    def test_the_host_exits_or_aborts(self) -> None:
        with self.assertRaisesRegex(LaunchError, r"called exit\(0\)"):
            kernels().leave(0)
        words = line_with("x[index] = 1") if IS_SIMULATED else r"exit\(3\)"
        with self.assertRaisesRegex(LaunchError, words):
            kernels().exit_after_fault(floats(1))
        with contextlib.redirect_stderr(io.StringIO()) as printed, self.assertRaises(LaunchError):
            kernels().fail_assertion(1)
        self.assertIn("value == 0", printed.getvalue())

    def test_ctrl_c_in_an_endless_loop(self) -> None:
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        with self.assertRaises(KeyboardInterrupt), contextlib.redirect_stdout(PressesCtrlC()):
            kernels().hang(np.zeros(1, np.int32))
