"""This module runs one library in a worker process, and restarts the worker when it has ended."""

import functools
import os
import subprocess
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from kernel_course_worker import messages
from kernel_course_worker.messages import LaunchShape, Memory, Prototype

from .binding import BoundCall
from .buffers import Buffers
from .connection import Connection, WorkerEnded
from .errors import FindingError, KernelWarning, LaunchError
from .library import Library
from .outcome import Outcome, paragraphs
from .results import Measurement, Run
from .symbols import Variable
from .toolchain import Toolchain

ON_THE_SIMULATOR = 'The simulator can name the line: use load(..., backend="sim").'
CALLS_TO_USERS_LINE = 4  # A warning names the line that called a Launcher or a Function.


@dataclass(frozen=True)
class Settings:
    toolchain: Toolchain
    simulation: messages.Simulation | None
    timeout: float | None


@functools.cache
def cpp_library() -> str:
    command = [os.environ.get("NVCC_CCBIN", "g++"), "-print-file-name=libstdc++.so.6"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def as_in_cuda(shape: LaunchShape) -> str:
    def spelled(extent: messages.Extent) -> str:
        lengths = extent[: 3 if extent[2] > 1 else 2 if extent[1] > 1 else 1]
        return str(lengths[0]) if len(lengths) == 1 else f"({','.join(map(str, lengths))})"

    return f"<<<{spelled(shape.grid)}, {spelled(shape.block)}>>>"


class Session:
    def __init__(self, library: Library, settings: Settings, pointer_names: list[str]) -> None:
        self.library, self._settings = library, settings
        self._connection: Connection | None = None
        self._written: dict[int, bytes] = {}  # A new worker gets these values again.
        self.gpu = ""
        # These two say whether the worker's global variables may have changed.
        self.has_launched = self.has_called_host = False

        symbol_offsets = [function.symbol_offset for function in library.functions]
        variables = [variable.symbol_offset for variable in library.variables]
        # The simulator reports a question about a host variable as a bug, but here it is none.
        reply, _ = self._connect().ask(
            messages.Classify(symbol_offsets, variables, pointer_names), None
        )
        if not isinstance(reply, messages.Classified):
            raise LaunchError(f"the file's kernels could not be listed: {reply}")
        self.classified = reply

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def has_state(self) -> bool:
        is_running = self._connection is not None and self._connection.is_open()
        return is_running and (self.has_launched or self.has_called_host)

    def _connect(self) -> Connection:
        if self._connection and self._connection.is_open():
            return self._connection
        self._connection = Connection(self._settings.toolchain.environment)
        self.has_launched = self.has_called_host = False
        opening = messages.Open(str(self.library.path), cpp_library(), self._settings.simulation)
        try:
            self.gpu = str(self._ask("loading the file", opening)[0])
            for symbol_offset, data in self._written.items():
                self._ask("setting a variable", messages.WriteVariable(symbol_offset, data))
        except BaseException:
            self.close()
            raise
        return self._connection

    def _ask(
        self, title: str, request: messages.Request, notes: Sequence[str] = ()
    ) -> tuple[object, Outcome]:
        """Raises if the request has failed. The notes are then added to any findings."""
        timeout = self._settings.timeout if isinstance(request, messages.Call) else None
        reply, outcome = self._connect().ask(request, timeout)
        if outcome.errors:
            findings = outcome.errors + outcome.warnings
            raise FindingError(paragraphs([*findings, *notes]), findings, outcome.report())
        if not isinstance(reply, WorkerEnded | messages.Failed):
            return reply, outcome
        what = reply.how if isinstance(reply, WorkerEnded) else f"failed: {reply.reason}"
        if self._settings.simulation:
            raise LaunchError(paragraphs([f"{title} {what}", *outcome.warnings]))
        self.close()  # After a fault, a GPU refuses every call of that process.
        raise LaunchError(f"{title} {what}\n{ON_THE_SIMULATOR}")

    def call(
        self, bound: BoundCall, how: LaunchShape | Prototype, memory: Memory
    ) -> tuple[Run, bytes]:
        """Returns the run, and the bytes of a host function's result."""
        name, is_launch = bound.function.name, isinstance(how, LaunchShape)
        title = name + (as_in_cuda(how) if isinstance(how, LaunchShape) else "()")
        buffers = Buffers(name, bound.arguments)
        request = messages.Call(
            title, bound.function.symbol_offset, how, buffers.arguments, buffers.contents, memory
        )
        empty = buffers.names_of_empty_arrays() if memory != "host" else []
        notes = [f"note: the array `{name}` is empty, so its pointer is null." for name in empty]

        self._connect()
        self.has_launched |= is_launch
        self.has_called_host |= not is_launch
        reply, outcome = self._ask(title, request, notes)
        assert isinstance(reply, messages.Called)
        if reply.overruns:
            self.close()  # The write may have reached more than the guard.
            findings = [buffers.describe(overrun) for overrun in reply.overruns]
            hint = "" if self._settings.simulation else ON_THE_SIMULATOR
            raise FindingError(paragraphs([*findings, hint]), findings)
        buffers.copy_back(reply.buffers)
        for warning in outcome.warnings:
            warnings.warn(warning, KernelWarning, stacklevel=CALLS_TO_USERS_LINE)

        if reply.measured_ms is None:
            return outcome.run(title), reply.result
        what = title if is_launch else f"{title}, with its host code"
        measurement = Measurement(reply.measured_ms, self.gpu, what)
        return Run(str(measurement), measurement=measurement), reply.result

    def read(self, variable: Variable) -> bytes:
        request = messages.ReadVariable(variable.symbol_offset, variable.type.size)
        data, _ = self._ask(f"reading `{variable.name}`", request)
        assert isinstance(data, bytes)
        return data

    def write(self, variable: Variable, data: bytes, lasts: bool) -> None:
        """A value that lasts is written again after a crash."""
        self._ask(
            f"setting `{variable.name}`", messages.WriteVariable(variable.symbol_offset, data)
        )
        if lasts:
            self._written[variable.symbol_offset] = data

    def take_variables_of(self, earlier: "Session") -> None:
        """Copies the device's variables from another build of the same file."""
        ours = {variable.name: variable for variable in self.device_variables()}
        for theirs in earlier.device_variables():
            if theirs.name not in ours or theirs.is_const:
                continue
            if theirs.symbol_offset in earlier._written:
                self.write(ours[theirs.name], earlier._written[theirs.symbol_offset], lasts=True)
            if earlier.has_state():
                self.write(ours[theirs.name], earlier.read(theirs), lasts=False)
                self.has_launched = True

    def device_variables(self) -> list[Variable]:
        return [
            v for v in self.library.variables if v.symbol_offset in self.classified.device_variables
        ]
