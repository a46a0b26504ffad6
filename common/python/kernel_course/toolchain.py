"""This module decides whether kernels run on a GPU or on the simulator, and finds the nvcc."""

import functools
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .errors import Error

COURSE = Path(__file__).resolve().parents[3]


@dataclass(frozen=True)
class Toolchain:
    nvcc: list[str]  # This command has the options that choose the GPU and its runtime.
    environment: dict[str, str]
    simulator: Path | None  # This library takes the place of the CUDA runtime.
    # A template may be compiled much later, and the user's options may have relative paths.
    folder: Path = field(default_factory=Path.cwd)


def simulator_in(environment: dict[str, str]) -> Path | None:
    """`./course exec` makes CUDACXX name the simulator's nvcc, in a toolkit of its own."""
    library = Path(environment.get("CUDACXX", "/")).parent.parent / "lib64/libcourse_runtime.so"
    return library if library.exists() else None


@functools.cache
def environment_of_exec() -> dict[str, str]:
    """Returns the environment that `./course exec` sets. The first time, this takes minutes."""
    command = [str(COURSE / "course"), "exec", "env", "-0"]
    with tempfile.TemporaryFile() as listing:
        with subprocess.Popen(command, stdout=listing, stderr=subprocess.PIPE) as launcher:
            for line in launcher.stderr or ():
                sys.stderr.write(line.decode(errors="replace"))
        if launcher.returncode != 0:
            raise Error("the simulator could not be set up; see above, or run ./course exec true")
        listing.seek(0)
        entries = [entry.partition("=") for entry in os.fsdecode(listing.read()).split("\0")]
    return {name: value for name, _, value in entries if name}


def for_simulator(gpu: str | None) -> Toolchain:
    environment = dict(os.environ)
    if not simulator_in(environment):
        environment = dict(environment_of_exec())
    gpu = gpu or environment["COURSE_SIM_GPU"]
    environment = {name: value for name, value in environment.items() if "COURSE_SIM_" not in name}
    environment["COURSE_SIM_GPU"] = os.path.abspath(gpu) if os.path.isfile(gpu) else gpu
    return Toolchain([environment["CUDACXX"]], environment, simulator_in(environment))


def without_simulators_toolkit() -> dict[str, str]:
    """Undoes what `./course exec` has done, so that the real toolkit is found."""
    environment = dict(os.environ)
    if not (simulator := simulator_in(environment)):
        return environment
    ours = (str(simulator.parents[1]), str(COURSE / "common/simulator"))
    for name, value in os.environ.items():
        if name.startswith("CUDA") or name in ("PATH", "CPATH", "LIBRARY_PATH"):
            environment[name] = ":".join(p for p in value.split(":") if not p.startswith(ours))
            if value and not environment[name]:
                del environment[name]
    real_nvcc = environment.get("COURSE_NVCC", "")
    if not real_nvcc.startswith(str(COURSE / "build")):  # NVIDIA's wheels serve only the simulator.
        environment["CUDACXX"] = real_nvcc
    return environment


def architecture_option(architecture: str) -> str:
    """Returns nvcc's option for a CMake architecture. Hopper's own instructions need "90a"."""
    number = architecture.removesuffix("-virtual")
    if number != architecture:
        return f"-gencode=arch=compute_{number},code=compute_{number}"
    number += "a" if number == "90" else ""
    return f"-gencode=arch=compute_{number},code=sm_{number}"


def for_gpu(backend: str) -> Toolchain | None:
    """Asks the script that chooses for all of the course. Returns None for the simulator."""
    environment = without_simulators_toolkit()
    environment.pop("CLICOLOR_FORCE", None)  # A notebook sets it, and CMake would then add colours.
    script = str(COURSE / "cmake/ChooseBackend.cmake")
    command = ["cmake", f"-DCOURSE_BACKEND={backend}", "-DPRINT=all", "-P", script]
    try:
        answer = subprocess.run(command, env=environment, capture_output=True, text=True).stderr
    except FileNotFoundError:
        raise Error("cmake is missing; run ./course exec true, which installs it") from None
    if not answer.startswith(("gpu\n", "sim\n")):
        raise Error(answer.removeprefix("error ").strip())
    chosen, nvcc, host_compiler, architectures = answer.split("\n")[:4]
    if chosen == "sim":
        return None
    if not architectures:
        raise Error("there is no working NVIDIA GPU; set COURSE_BACKEND=sim to use the simulator")

    # The worker finds the runtime's functions through the library, so the runtime must be shared.
    toolkit = Path(nvcc).resolve().parents[1]
    options = ["-cudart=shared", f"-Xlinker=-rpath={toolkit}/lib64:{toolkit}/lib", "-lineinfo"]
    options += [architecture_option(name) for name in architectures.split(";")]
    options += [f"-ccbin={host_compiler}"] if host_compiler else []
    return Toolchain([nvcc, *options], environment, None)


def choose(backend: str | None, gpu: str | None) -> Toolchain:
    backend = backend or os.environ.get("COURSE_BACKEND", "")
    return (backend != "sim" and for_gpu(backend)) or for_simulator(gpu)
