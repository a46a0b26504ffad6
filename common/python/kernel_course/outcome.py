"""This module reads the simulator's findings and estimate for one call.

common/simulator/tool/embedding.cpp writes them, as keys and texts that end with a zero byte.
"""

from collections import defaultdict

from .results import Estimate, Report, Run

# The simulator's messages name command-line options. These are the words for a Python user.
IN_PYTHONS_TERMS = {
    "(no line)": "(Python) ",
    "--loop-limit": "load()'s loop_limit",
    "--trace-all": "load()'s trace_all",
}


def paragraphs(texts: list[str]) -> str:
    return "\n\n".join(text.rstrip() for text in texts if text)


def in_pythons_terms(finding: str) -> str:
    for theirs, ours in IN_PYTHONS_TERMS.items():
        finding = finding.replace(theirs, ours)
    return finding.rstrip()


class Outcome:
    """This holds the simulator's output for one call. It is empty after a call on a GPU."""

    def __init__(self, written: bytes) -> None:
        parts = written.decode(errors="replace").split("\0")
        self._texts: dict[str, list[str]] = defaultdict(list)
        for key, text in zip(parts[::2], parts[1::2], strict=False):
            self._texts[key].append(text)
        self.errors = [in_pythons_terms(text) for text in self._texts["error"]]
        self.warnings = [in_pythons_terms(text) for text in self._texts["warning"]]

    def _one(self, key: str) -> str:
        return "".join(self._texts[key])

    def _closing_words(self) -> list[str]:
        notes = [f"note: {note}" for note in self._texts["note"]]
        verdicts = [f"simulator: {verdict}" for verdict in self._texts["verdict"]]
        return [*notes, *self.errors, *self.warnings, *verdicts]

    def report(self) -> Report | None:
        if not self._one("page"):
            return None
        return Report(paragraphs(self._texts["profile"] + self._closing_words()), self._one("page"))

    def run(self, title: str) -> Run:
        in_words = paragraphs(self._texts["estimate"])
        estimate = None
        if self._one("ms"):
            estimate = Estimate(
                ms=float(self._one("ms")),
                gpu=self._one("gpu"),
                limiter=self._one("limiter"),
                is_lower_bound=self._one("is_lower_bound") == "yes",
                text=in_words,
            )
        text = paragraphs([in_words or f"{title} launched no kernel", *self._closing_words()])
        return Run(text, estimate, self.report())
