"""This module compiles the user's file into a shared library."""

import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path

from .errors import CompileError
from .sources import Sources
from .symbols import read_symbols
from .toolchain import Toolchain

# Python calls a host function by its address and by the types in the debug information. So g++
# must keep every function, in one piece, and with the parameters that it was written with.
HOST_FLAGS = (
    "-fPIC",
    "-gdwarf-4",  # With version 5, addr2line 2.40 names the wrong file for some functions.
    "-fkeep-static-functions",
    "-fno-ipa-cp",
    "-fno-ipa-icf",
    "-fno-ipa-sra",
    "-fno-partial-inlining",
    "-fno-reorder-blocks-and-partition",
)
OPTIONS = (
    "-shared",
    "-g",
    "--extended-lambda",
    "-diag-suppress=177",  # A static kernel is "never referenced" when only Python launches it.
    f"-Xcompiler={','.join(HOST_FLAGS)}",
    "-Xlinker=--no-undefined",
    "-Xlinker=-Bsymbolic",  # A function called `read` or `step` is the user's, and not libc's.
)
CPP20 = "-std=c++20"


def remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # A forked process must leave the folder to its parent.
        shutil.rmtree(folder, ignore_errors=True)


class Library:
    """This is one build of a file. The epilogue is appended C++ that instantiates templates."""

    def __init__(
        self,
        file: Path,
        sources: Sources,
        toolchain: Toolchain,
        options: Sequence[str],
        epilogue: str = "",
    ) -> None:
        folder = Path(tempfile.mkdtemp(prefix="kernel-course-")).resolve()
        weakref.finalize(self, remove_folder, folder, os.getpid())
        self.path = folder / "kernels.so"
        self._whole = folder / "from_python.cu"
        self._whole.write_bytes(os.fsencode(f'#include "{file}"\n{epilogue}\n'))
        self._toolchain = toolchain

        self.options = list(options)
        done = self._compile(self.options)
        if done.returncode != 0 and CPP20 in options and not epilogue:
            # C++20 has taken names that older programs use for themselves, such as `lerp`.
            older = [option for option in options if option != CPP20]
            if (retried := self._compile(older)).returncode == 0:
                done, self.options = retried, older
        self.messages = done.stdout.decode(errors="replace").replace(f"{folder}/", "").strip()
        if done.returncode != 0:
            raise CompileError(f"{file.name} does not build:\n{self.messages}")
        self.functions, self.variables = read_symbols(self.path, sources)

    def _compile(self, options: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            [*self._toolchain.nvcc, *OPTIONS, str(self._whole), *options, "-o", str(self.path)],
            env=self._toolchain.environment,
            cwd=self._toolchain.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )


def with_usual_options(options: Sequence[str], sources: Sources) -> list[str]:
    """Adds what the file needs on either back end, unless the user has chosen otherwise."""
    usual = [] if any(option.startswith(("-std", "--std")) for option in options) else [CPP20]
    if sources.mention(r"\bcublas[A-Z]"):
        usual.append("-lcublas")
    return [*options, *usual]
