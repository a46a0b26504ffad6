"""This module makes one call: it copies the arrays in, runs the function, and copies them out."""

import ctypes
import mmap
import struct
import time
from contextlib import ExitStack
from typing import Any

from .cuda import Runtime, view_of
from .messages import Argument, Call, Called, LaunchShape, Memory, Overrun, Prototype

# Where the simulator cannot check bounds, these bytes lie on both sides of each array.
GUARD = b"\xa5" * 4096

C_TYPES: dict[str, Any] = {
    "?": ctypes.c_bool,
    "b": ctypes.c_int8,
    "B": ctypes.c_uint8,
    "h": ctypes.c_int16,
    "H": ctypes.c_uint16,
    "e": ctypes.c_uint16,  # To the host, a __half is a struct of 16 bits.
    "i": ctypes.c_int32,
    "I": ctypes.c_uint32,
    "l": ctypes.c_int64,
    "L": ctypes.c_uint64,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
}


class Buffer:
    """A buffer is the copy of an array that the user's code works on."""

    def __init__(self, cuda: Runtime, data: bytearray, memory: Memory, is_simulated: bool) -> None:
        self.cuda, self.data, self.memory = cuda, data, memory
        self.guard = b"" if is_simulated and memory != "host" else GUARD
        self.size = len(data) + 2 * len(self.guard)
        if memory == "host":
            self.pages = mmap.mmap(-1, self.size)
            self.start = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))
        else:
            self.start = cuda.allocate(self.size, is_managed=memory == "managed")
        self.address = self.start + len(self.guard)
        self.end = self.address + len(data)

    def fill(self) -> None:
        guard = bytearray(self.guard)
        for address, data in (self.start, guard), (self.address, self.data), (self.end, guard):
            self.cuda.copy(address, ctypes.addressof(view_of(data)), len(data))

    def read(self, address: int, size: int) -> bytearray:
        data = bytearray(size)
        self.cuda.copy(ctypes.addressof(view_of(data)), address, size)
        return data

    def changed_data(self) -> bytearray | None:
        data = self.read(self.address, len(self.data))
        return None if data == self.data else data

    def overrun(self) -> int | None:
        """Returns the offset of the nearest byte outside the array that has been written."""
        for address in self.end, self.start:
            found = self.read(address, len(self.guard))
            if found != self.guard:
                changed = [at for at, byte in enumerate(found) if byte != self.guard[at]]
                return min((address + at - self.address for at in changed), key=abs)
        return None

    def free(self) -> None:
        if self.memory != "host":
            self.cuda.free(self.start)


def with_addresses(argument: Argument, buffers: list[Buffer]) -> bytearray:
    data = bytearray(argument.data)
    for slot in argument.pointers:
        struct.pack_into("P", data, slot.position, buffers[slot.buffer].address + slot.offset)
    return data


def c_type(letters: str) -> Any:  # noqa: ANN401, since ctypes makes its classes as it runs.
    if len(letters) == 1:
        # ctypes would turn a result of the plain type into a Python number, and lose its bytes.
        return type("Number", (C_TYPES[letters],), {})
    fields = [(f"member{i}", C_TYPES[letter]) for i, letter in enumerate(letters)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


def call_host_function(
    cuda: Runtime, address: int, prototype: Prototype, arguments: list[bytearray]
) -> tuple[bytes, float]:
    """Returns the result, and the milliseconds until the function's kernels had ended too."""
    types = [c_type(letters) for letters in prototype.parameters]
    result_type = c_type(prototype.result) if prototype.result else None
    values = [kind.from_buffer(data) for kind, data in zip(types, arguments, strict=True)]
    function = ctypes.CFUNCTYPE(result_type, *types)(address)
    start = time.perf_counter()
    result = function(*values)
    cuda.wait()
    ms = 1000 * (time.perf_counter() - start)
    return bytes(result) if result_type else b"", ms


def run(cuda: Runtime, call: Call, address: int, is_simulated: bool) -> Called:
    with ExitStack() as cleanup:
        buffers = []
        for data in call.buffers:
            buffer = Buffer(cuda, data, call.memory, is_simulated)
            cleanup.callback(buffer.free)
            buffer.fill()
            if call.memory == "managed" and not is_simulated:
                cuda.prefetch(buffer.start, buffer.size)
            buffers.append(buffer)
        cuda.wait()

        arguments = [with_addresses(argument, buffers) for argument in call.arguments]
        result, measured_ms = b"", None
        if isinstance(call.how, LaunchShape):
            cuda.allow_shared_memory(address, call.how.shared_bytes)
            if is_simulated:
                cuda.launch(address, call.how, arguments)
            else:
                measured_ms = cuda.timed_launch(address, call.how, arguments)
            cuda.wait()
        else:
            result, ms = call_host_function(cuda, address, call.how, arguments)
            measured_ms = None if is_simulated else ms

        offsets = [buffer.overrun() for buffer in buffers]
        overruns = [Overrun(i, offset) for i, offset in enumerate(offsets) if offset is not None]
        return Called([buffer.changed_data() for buffer in buffers], overruns, result, measured_ms)
