"""The requests that a worker gets, and its replies. They are pickled.

The place of a function or a variable is its distance from the start of the library.
"""

from dataclasses import dataclass
from typing import Literal

Memory = Literal["device", "managed", "host"]
Extent = tuple[int, int, int]


@dataclass(frozen=True)
class Simulation:
    """The simulator's library, and its options."""

    runtime: str
    loop_limit: int  # The simulator takes 0 for its usual limit.
    traces_all: bool
    records_playback: bool


@dataclass(frozen=True)
class Open:
    """The first request. Its reply is the name of the GPU."""

    library: str
    cpp_library: str
    simulation: Simulation | None


@dataclass(frozen=True)
class Classify:
    """Asks what only the CUDA runtime and the dynamic linker know."""

    functions: list[int]
    variables: list[int]
    pointer_names: list[str]


@dataclass(frozen=True)
class Classified:
    kernels: set[int]
    device_variables: set[int]
    pointed_at: list[int]  # The place that each of the named pointers holds.


@dataclass(frozen=True)
class ReadVariable:
    place: int
    size: int


@dataclass(frozen=True)
class WriteVariable:
    place: int
    data: bytes


@dataclass(frozen=True)
class PointerSlot:
    """Eight bytes of an argument that get an address, once the buffers have been allocated."""

    position: int
    buffer: int
    offset: int


@dataclass(frozen=True)
class Argument:
    data: bytes
    pointers: list[PointerSlot]


@dataclass(frozen=True)
class LaunchShape:
    grid: Extent
    block: Extent
    shared_bytes: int


@dataclass(frozen=True)
class Prototype:
    """A host function's types. Each is a letter of the `struct` module for each of its numbers."""

    parameters: list[str]
    result: str


@dataclass(frozen=True)
class Call:
    title: str
    place: int
    how: LaunchShape | Prototype
    arguments: list[Argument]
    buffers: list[bytearray]
    memory: Memory


@dataclass(frozen=True)
class Overrun:
    buffer: int
    offset: int  # This is negative for a byte before the buffer's start.


@dataclass(frozen=True)
class Called:
    buffers: list[bytearray | None]  # A buffer that has not changed is None.
    overruns: list[Overrun]
    result: bytes
    measured_ms: float | None


@dataclass(frozen=True)
class Failed:
    """The reply to any request that the CUDA runtime or the dynamic linker has refused."""

    reason: str


Request = Open | Classify | ReadVariable | WriteVariable | Call
