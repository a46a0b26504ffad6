"""This module defines the requests that a worker gets, and its replies. They are pickled.

The `symbol_offset` of a function or a variable is its distance from the start of the library.
"""

from dataclasses import dataclass
from typing import Literal

Memory = Literal["device", "managed", "host"]
Extent = tuple[int, int, int]


@dataclass(frozen=True)
class Simulation:
    """This names the simulator's library, and its options."""

    runtime: str
    loop_limit: int  # The simulator takes 0 for its usual limit.
    traces_all: bool
    records_playback: bool


@dataclass(frozen=True)
class Open:
    """This is the first request. Its reply is the name of the GPU."""

    library: str
    cpp_library: str
    simulation: Simulation | None


@dataclass(frozen=True)
class Classify:
    """This asks which functions are kernels, and which variables are on the device."""

    functions: list[int]
    variables: list[int]
    pointer_names: list[str]


@dataclass(frozen=True)
class Classified:
    kernels: set[int]
    device_variables: set[int]
    pointed_at: list[int]  # Each of the named pointers points to this offset.


@dataclass(frozen=True)
class ReadVariable:
    symbol_offset: int
    size: int


@dataclass(frozen=True)
class WriteVariable:
    symbol_offset: int
    data: bytes


@dataclass(frozen=True)
class PointerSlot:
    """These eight bytes of an argument get an address, once the buffers have been allocated."""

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
    """This holds a host function's types. A type has one `struct` letter for each number in it."""

    parameters: list[str]
    result: str


@dataclass(frozen=True)
class Call:
    title: str
    symbol_offset: int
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
    """This is the reply to any request that the CUDA runtime or the dynamic linker has refused."""

    reason: str


Request = Open | Classify | ReadVariable | WriteVariable | Call
