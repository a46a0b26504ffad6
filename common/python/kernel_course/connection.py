"""This module starts a worker process, sends it requests, and passes on what it prints."""

import codecs
import contextlib
import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kernel_course_worker.messages import Request

from .outcome import Outcome

# The options -I and -S keep the user's own modules and packages out of the worker.
WORKER = """
import sys
sys.path.append(sys.argv[1])
from kernel_course_worker.server import serve
serve(*map(int, sys.argv[2:]))
"""
PIPE_BYTES = 1 << 20  # No pipe holds more, so one read empties it.


@dataclass(frozen=True)
class WorkerEnded:
    """This takes the place of a reply when the worker has ended instead."""

    how: str  # An example is "crashed (Segmentation fault)".


class OutputRelay:
    """Copies a pipe to sys.stdout or sys.stderr. A notebook shows only what is written to those."""

    def __init__(self, pipe: int, stream_name: str) -> None:
        os.set_blocking(pipe, False)
        self.pipe, self._stream_name = pipe, stream_name
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")

    def pass_on(self) -> None:
        with contextlib.suppress(BlockingIOError):
            text = self._decoder.decode(os.read(self.pipe, PIPE_BYTES))
            stream = getattr(sys, self._stream_name)
            stream.write(text)
            stream.flush()


def stop(process: subprocess.Popen[bytes], owner: int, files: list[IO[bytes]]) -> None:
    if os.getpid() == owner:  # A forked process must leave the worker to its parent.
        process.kill()
        process.wait()
    for file in files:
        with contextlib.suppress(BrokenPipeError):
            file.close()


class Connection:
    def __init__(self, environment: dict[str, str]) -> None:
        self._outcome = tempfile.TemporaryFile()  # noqa: SIM115, since stop() closes it.
        their_requests, requests = os.pipe()
        replies, their_replies = os.pipe()
        theirs = (their_requests, their_replies, self._outcome.fileno())
        packages = str(Path(__file__).resolve().parents[1])
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", WORKER, packages, *map(str, theirs)],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=theirs,
            start_new_session=True,  # Ctrl-C at the prompt must not end a worker that is idle.
        )
        os.close(their_requests)
        os.close(their_replies)
        self._requests, self._replies = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        stdout, stderr = self._process.stdout, self._process.stderr
        assert stdout and stderr
        self._echoes = [
            OutputRelay(stdout.fileno(), "stdout"),
            OutputRelay(stderr.fileno(), "stderr"),
        ]
        self._owner = os.getpid()
        files: list[IO[bytes]] = [self._requests, self._replies, self._outcome, stdout, stderr]
        self.close = weakref.finalize(self, stop, self._process, self._owner, files)

    def is_open(self) -> bool:
        return self.close.alive and os.getpid() == self._owner and self._process.poll() is None

    def ask(self, request: Request, timeout: float | None) -> tuple[object, Outcome]:
        """Returns the reply, or WorkerEnded. That or an exception closes the connection."""
        try:
            self._outcome.truncate(0)
            reply = self._exchange(request, timeout)
            for echo in self._echoes:
                echo.pass_on()
            descriptor = self._outcome.fileno()
            outcome = Outcome(os.pread(descriptor, os.fstat(descriptor).st_size, 0))
        except BaseException:  # After Ctrl-C, the worker may be in an endless loop.
            self.close()
            raise
        if isinstance(reply, WorkerEnded):
            self.close()
        return reply, outcome

    def _exchange(self, request: Request, timeout: float | None) -> object:
        try:
            pickle.dump(request, self._requests, pickle.HIGHEST_PROTOCOL)
            self._requests.flush()
            if not self._wait_for_reply(timeout):
                return WorkerEnded(f"was stopped after {timeout:g} s")
            return pickle.load(self._replies)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
        if status >= 0:
            return WorkerEnded(f"called exit({status})")
        if status == -signal.SIGKILL:
            return WorkerEnded("was killed, perhaps for lack of memory")
        return WorkerEnded(f"crashed ({signal.strsignal(-status)})")

    def _wait_for_reply(self, timeout: float | None) -> bool:
        pipes = select.poll()
        for pipe in self._replies.fileno(), *(echo.pipe for echo in self._echoes):
            pipes.register(pipe, select.POLLIN)
        start = time.monotonic()
        while timeout is None or time.monotonic() - start < timeout:
            # The wait is short, because another thread may have taken the signal of a Ctrl-C.
            ready = dict(pipes.poll(100))
            for echo in self._echoes:
                if echo.pipe in ready:
                    echo.pass_on()
            if self._replies.fileno() in ready:
                return True
        return False
