"""This module has the classes that a call returns. Each prints as text, or in a notebook."""

import html
import os
from dataclasses import dataclass
from pathlib import Path


def as_html(text: str) -> str:
    return f'<pre style="overflow-x: auto; white-space: pre">{html.escape(text)}</pre>'


class Printable:
    """The interpreter's prompt and a notebook show the same words as print() does."""

    def __repr__(self) -> str:
        return self.__str__()

    def __str__(self) -> str:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(str(self))


@dataclass(frozen=True, repr=False)
class Estimate(Printable):
    """This is how long a call's kernels would take on a GPU, by a model and not by a clock."""

    ms: float
    gpu: str
    limiter: str  # This holds back the slowest kernel, such as "DRAM".
    is_lower_bound: bool  # The model gave up on a very long block, so the time is more than `ms`.
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Measurement(Printable):
    """This is how long one call took on a real GPU."""

    ms: float
    gpu: str
    what: str

    def __str__(self) -> str:
        return f"{self.what}: {self.ms:.4g} ms on {self.gpu}, measured once"


@dataclass(frozen=True, repr=False)
class Report(Printable):
    """This holds the simulator's findings and counters, and the page of `--report`."""

    text: str
    page: str

    def __str__(self) -> str:
        return self.text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page, which needs no other file."""
        Path(path).write_text(self.page, encoding="utf-8")

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's style and script cannot touch the notebook.
        return (
            '<iframe title="The simulator\'s report" sandbox="allow-scripts" '
            f'style="width: 100%; height: 36rem; border: 0" srcdoc="{html.escape(self.page)}">'
            "</iframe>"
        )


@dataclass(frozen=True, repr=False)
class Run(Printable):
    """A run is one launch, or one call of a host function.

    The simulator gives an estimate and a report, and a GPU gives a measurement.
    """

    text: str
    estimate: Estimate | None = None
    report: Report | None = None
    measurement: Measurement | None = None

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        if not self.report:
            return as_html(self.text)
        folded = f"<details><summary>Report</summary>{self.report._repr_html_()}</details>"
        return as_html(self.text) + folded
