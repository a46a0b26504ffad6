"""This module defines the exceptions and the warning that kernel_course raises."""

from collections.abc import Sequence

from .results import Report


class Error(Exception):
    """This is the base of all the package's exceptions."""


class CompileError(Error):
    """nvcc or the linker has refused the file. The message has their output."""


class ArgumentError(Error, TypeError, ValueError):
    """A call does not fit its function, or a launch has a bad grid or block. Nothing has run."""


class LaunchError(Error):
    """A kernel or a host function has failed. The arrays are as they were before the call."""


class FindingError(LaunchError):
    """A bug was found while the code ran.

    `findings` has the text of each bug. On the simulator, `report` shows them in the source.
    """

    def __init__(
        self, message: str, findings: Sequence[str] = (), report: Report | None = None
    ) -> None:
        super().__init__(message)
        self.findings = list(findings) or [message]
        self.report = report


class KernelWarning(UserWarning):
    """The simulator has seen code that runs, but probably not as its author meant."""
