"""This module has load(), and the classes for a loaded file, a function and a launch."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from kernel_course_worker.messages import LaunchShape, Memory, Simulation
from numpy.typing import NDArray

from . import toolchain
from .binding import CallArguments, launch_shape
from .c_types import Array, Pointer
from .errors import ArgumentError
from .program import Program
from .results import Printable, Run
from .session import Settings, as_in_cuda
from .values import decode, encode

Size = int | np.integer[Any]
Dimensions = Size | Sequence[Size] | NDArray[np.integer[Any]]
Configuration = (
    tuple[Dimensions, Dimensions]
    | tuple[Dimensions, Dimensions, Literal[0] | None]
    | tuple[Dimensions, Dimensions, Literal[0] | None, Size]
)


class Launcher:
    """This is a kernel with its grid and block. A call launches it, and waits for the results."""

    def __init__(self, program: Program, name: str, shape: LaunchShape) -> None:
        self._program, self._name, self._shape = program, name, shape

    def __call__(self, /, *arguments: object, **keywords: object) -> Run:
        return self._program.launch(self._name, self._shape, CallArguments(arguments, keywords))

    def __repr__(self) -> str:
        return f"{self._name}{as_in_cuda(self._shape)}, which runs when it is given its arguments"


class Function(Printable):
    """This is a kernel or a host function, with its overloads, or else a namespace."""

    def __init__(self, program: Program, name: str, memory: Memory = "managed") -> None:
        self._program, self._name = program, name
        self._memory: Memory = memory

    def __getitem__(self, configuration: Configuration) -> Launcher:
        """Takes [grid, block], or [grid, block, 0, shared_bytes]."""
        return Launcher(self._program, self._name, launch_shape(configuration))

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:  # noqa: ANN401
        """Calls a host function. Returns its result or, if it has none, the Run."""
        return self._program.call(self._name, self._memory, CallArguments(arguments, keywords))

    def with_pointers(self, memory: Literal["device", "host", "managed"]) -> "Function":
        """Chooses where a host function's arrays lie. Managed memory, the default, suits all."""
        if memory not in get_args(Memory):
            raise ArgumentError(f'pointers are "device", "host" or "managed", and not {memory!r}')
        return Function(self._program, self._name, memory)

    def __getattr__(self, name: str) -> "Function":
        if name.startswith("_") or not self._program.is_namespace(self._name):
            raise AttributeError(f"a function has no attribute `{name}`")
        return attribute_of(self._program, f"{self._name}::{name}")

    def __str__(self) -> str:
        return "\n".join(self._program.describe(self._name)) or f"namespace {self._name}"


def attribute_of(program: Program, name: str) -> Function:
    try:
        with program.lock:
            return Function(program, program.find(name))
    except LookupError as error:
        raise AttributeError(*error.args) from None


class Kernels(Printable):
    """This is a loaded file. Each of its kernels and host functions is an attribute."""

    def __init__(self, program: Program) -> None:
        self._program: Program
        vars(self)["_program"] = program

    def __getattr__(self, name: str) -> Function:
        if name.startswith("__") or name == "_program":  # Python's own protocols ask for these.
            raise AttributeError(name)
        return attribute_of(self._program, name)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f'a variable of the file is set with set_variable("{name}", value)')

    def __getitem__(self, name: str) -> Function:
        """Takes a name as C++ writes it, such as "blas::tiled<float, 16>"."""
        if not isinstance(name, str):
            raise ArgumentError("name the kernel first: kernels.name[grid, block](...)")
        with self._program.lock:
            return Function(self._program, self._program.find(name))

    @property
    def last_run(self) -> Run | None:
        """This is the latest call's Run. A host function that has a result does not return it."""
        return self._program.last_run

    def get_variable(self, name: str) -> Any:  # noqa: ANN401
        """Returns a copy of a __device__ or __constant__ variable."""
        with self._program.lock:
            variable = self._program.variable(name)
            return decode(variable.type, self._program.session.read(variable))

    def set_variable(self, name: str, value: object) -> None:
        """Sets such a variable. A NumPy array that is shorter fills only its start."""
        with self._program.lock:
            variable = self._program.variable(name)
            kind = variable.type
            if variable.is_const:
                raise ArgumentError(f"`{name}` is const, so kernels may have its value built in")
            if isinstance(kind, Array) and isinstance(value, np.ndarray):
                # The array must be one that a pointer to the variable's elements would take.
                encode(name, Pointer(kind.name, 8, kind.element, True, False), value)
                data = value.tobytes()
            else:
                data = bytes(encode(name, kind, value).data)
            if len(data) > kind.size:
                raise ArgumentError(
                    f"`{name}` ({kind.name}) has {kind.size} bytes, not {len(data)}"
                )
            self._program.session.write(variable, data, lasts=True)

    def __dir__(self) -> list[str]:
        names = [family.partition("::")[0] for family in self._program.families()]
        return [*super().__dir__(), *names]

    def __str__(self) -> str:
        program = self._program
        where = "the simulator" if program.settings.simulation else program.session.gpu
        lines = [line for name in program.families() for line in program.describe(name)]
        return "\n  ".join([f"{program.file.name}, on {where}:", *lines])


def load(
    path: str | os.PathLike[str],
    options: str | Sequence[str] = (),
    *,
    backend: Literal["gpu", "sim"] | None = None,
    gpu: str | None = None,
    trace_all: bool = False,
    playback: bool = False,
    loop_limit: int | None = None,
    timeout: float | None = None,
) -> Kernels:
    """Compiles a CUDA file, which needs no main(). Load it again after you have edited it.

    options     go to nvcc, such as "-DTILE=16 --use_fast_math".
    backend     chooses where kernels run. By default that is a GPU, if there is one.
    timeout     is the number of seconds after which a call is stopped.

    Each of the others chooses the simulator:

    gpu         is the GPU to estimate for, such as "a100".
    trace_all   makes every check in every block, even of a large launch.
    playback    adds the playback of one block to each report.
    loop_limit  is the number of loop trips after which a block counts as stuck.
    """
    if backend not in (None, "gpu", "sim"):
        raise ArgumentError(f'backend is "gpu" or "sim", and not {backend!r}')
    if loop_limit is not None and not (isinstance(loop_limit, int) and 0 < loop_limit < 2**63):
        raise ArgumentError(f"loop_limit needs a positive integer, but it got {loop_limit!r}")
    if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
        raise ArgumentError(f"timeout needs a positive number, but it got {timeout!r}")
    if gpu or trace_all or playback or loop_limit:
        if backend == "gpu":
            raise ArgumentError("gpu, trace_all, playback and loop_limit are for the simulator")
        backend = "sim"
    file = Path(path).expanduser().absolute()
    if "\n" in str(file) or '"' in str(file):  # An #include cannot name such a file.
        raise ArgumentError("load() takes a file's path, with no line break or double quote in it")
    file.open("rb").close()  # A missing file is refused before the simulator is set up.

    chosen = toolchain.choose(backend, gpu)
    simulation = None
    if chosen.simulator:
        trace_all = trace_all or os.environ.get("COURSE_SIM_MODE") == "0"  # exec --trace-all
        simulation = Simulation(str(chosen.simulator), loop_limit or 0, trace_all, playback)
    words = shlex.split(options) if isinstance(options, str) else list(map(os.fspath, options))
    return Kernels(Program(file, words, Settings(chosen, simulation, timeout)))
