"""This module plans the copies of a call's arrays, and brings their results back.

Each array gets an allocation of exactly its size, so that an access just past its end is found.
Arrays that overlap share one, so that the function sees the same overlap as NumPy does.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from kernel_course_worker.messages import Argument, Overrun, PointerSlot
from numpy.typing import NDArray

from .errors import FindingError
from .values import ArrayUse, Encoded


def address_of(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


@dataclass
class Span:
    """A span is a range of this process's memory that becomes one buffer in the worker."""

    start: int
    end: int
    uses: list[ArrayUse] = field(default_factory=list)

    def part(self, use: ArrayUse) -> slice:
        offset = address_of(use.array) - self.start
        return slice(offset, offset + use.array.nbytes)

    def gather(self) -> bytearray:
        data = bytearray(self.end - self.start)
        for use in self.uses:
            memoryview(data)[self.part(use)] = bytes_of(use.array).data
        return data


def spans_of(uses: list[ArrayUse]) -> list[Span]:
    spans: list[Span] = []
    for use in sorted((use for use in uses if use.array.nbytes), key=lambda u: address_of(u.array)):
        start = address_of(use.array)
        if not spans or start >= spans[-1].end:
            spans.append(Span(start, start))
        spans[-1].end = max(spans[-1].end, start + use.array.nbytes)
        spans[-1].uses.append(use)
    for span in spans:  # A buffer starts aligned, and so must the array that needs it most.
        strictest = max(span.uses, key=lambda use: use.alignment)
        span.start -= (span.start - address_of(strictest.array)) % strictest.alignment
    empty = [use for use in uses if not use.array.nbytes]
    return spans + [Span(address_of(use.array), address_of(use.array), [use]) for use in empty]


class Buffers:
    def __init__(self, function: str, encoded: list[Encoded]) -> None:
        self._function = function
        self._spans = spans_of([use for argument in encoded for use in argument.arrays])
        self.contents = [span.gather() for span in self._spans]
        slots = {
            id(use): PointerSlot(use.position, index, span.part(use).start)
            for index, span in enumerate(self._spans)
            for use in span.uses
        }
        self.arguments = [
            Argument(bytes(argument.data), [slots[id(use)] for use in argument.arrays])
            for argument in encoded
        ]

    def names_of_empty_arrays(self) -> list[str]:
        return [span.uses[0].name for span in self._spans if span.start == span.end]

    def describe(self, overrun: Overrun) -> str:
        span = self._spans[overrun.buffer]
        is_before = overrun.offset < 0
        use = span.uses[0] if is_before else max(span.uses, key=lambda use: span.part(use).stop)
        index = (overrun.offset - span.part(use).start) // use.array.itemsize
        return (
            f"{self._function}: out-of-bounds write to `{use.name}`\n"
            f"  it writes element {index}, and the array has {use.array.size}"
        )

    def _check_read_only(self, span: Span, before: bytearray, after: bytearray) -> None:
        if all(use.array.flags.writeable for use in span.uses):
            return
        is_changed = np.frombuffer(before, np.uint8) != np.frombuffer(after, np.uint8)
        for use in span.uses:
            if use.array.flags.writeable:
                is_changed[span.part(use)] = False
        for use in span.uses:
            if is_changed[span.part(use)].any():
                index = int(is_changed[span.part(use)].argmax()) // use.array.itemsize
                raise FindingError(
                    f"{self._function}: it writes element {index} of `{use.name}`, but that array "
                    "is read-only; pass a copy of it"
                )

    def copy_back(self, results: list[bytearray | None]) -> None:
        """Changes either all the arrays or, if a read-only one was written, none."""
        changed = [
            (span, before, after)
            for span, before, after in zip(self._spans, self.contents, results, strict=True)
            if after is not None
        ]
        for span, before, after in changed:
            self._check_read_only(span, before, after)
        for span, _, after in changed:
            for use in span.uses:
                if use.array.flags.writeable:
                    bytes_of(use.array)[:] = np.frombuffer(after, np.uint8)[span.part(use)]
