"""This module is a worker's main loop, which answers one request at a time."""

import ctypes
import os
import pickle
import resource
import select
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_size_t, c_uint64, c_void_p

from . import calls
from .cuda import CudaError, Runtime, libc
from .messages import Call, Classified, Classify, Failed, Open, ReadVariable, Request, WriteVariable


def start_of(library: ctypes.CDLL) -> int:
    """Returns where the library is loaded, which is the first member of its `link_map`."""
    return c_size_t.from_address(library._handle).value


class Server:
    def __init__(self, outcome_path: str) -> None:
        self.outcome_path = outcome_path
        self.simulator: ctypes.CDLL | None = None

    @contextmanager
    def recording(self, title: str) -> Iterator[None]:
        """At its end, the simulator writes its findings and its estimate to the outcome file."""
        if self.simulator:
            self.simulator.course_sim_begin_call(os.fsencode(title))
        try:
            yield
        finally:
            if self.simulator:
                self.simulator.course_sim_end_call()

    def open(self, request: Open) -> str:
        # Anaconda's Python would find its own C++ library, which may be older than the compiler's.
        ctypes.CDLL(request.cpp_library)
        if options := request.simulation:
            self.simulator = ctypes.CDLL(options.runtime)
            self.simulator.course_sim_embed(
                os.fsencode(request.library),
                os.fsencode(self.outcome_path),
                c_uint64(options.loop_limit),
                options.traces_all,
                options.records_playback,
            )
        with self.recording("loading"):  # The constructors of global objects run now.
            self.library = ctypes.CDLL(request.library)
            self.start = start_of(self.library)
            self.cuda = Runtime(self.library)
            return self.cuda.device_name()

    def classify(self, request: Classify) -> Classified:
        start, cuda = self.start, self.cuda
        pointers = [c_void_p.in_dll(self.library, name) for name in request.pointer_names]
        return Classified(
            {
                symbol_offset
                for symbol_offset in request.functions
                if cuda.is_kernel(start + symbol_offset)
            },
            {
                symbol_offset
                for symbol_offset in request.variables
                if cuda.is_device_variable(start + symbol_offset)
            },
            [(pointer.value or 0) - start for pointer in pointers],
        )

    def answer(self, request: Request) -> object:
        if isinstance(request, Open):
            return self.open(request)
        with self.recording(request.title if isinstance(request, Call) else ""):
            match request:
                case Classify():
                    return self.classify(request)
                case ReadVariable(symbol_offset, size):
                    return self.cuda.read_variable(self.start + symbol_offset, size)
                case WriteVariable(symbol_offset, data):
                    self.cuda.write_variable(self.start + symbol_offset, data)
                    return None
                case Call():
                    is_simulated = self.simulator is not None
                    return calls.run(
                        self.cuda, request, self.start + request.symbol_offset, is_simulated
                    )


def exit_with_parent(requests: int) -> None:
    """Ends the worker when its parent has gone, so that an endless loop cannot outlive it."""
    hang_up = select.poll()
    hang_up.register(requests, select.POLLHUP)
    hang_up.poll()
    os._exit(0)


def serve(requests: int, replies: int, outcome: int) -> None:
    """Takes three file descriptors, and never returns."""
    threading.Thread(target=exit_with_parent, args=(requests,), daemon=True).start()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for descriptor in requests, replies:  # A program that the user's code starts must not get them.
        os.set_inheritable(descriptor, False)
    libc.setlinebuf(c_void_p.in_dll(libc, "stdout"))  # A crash must not lose what was printed.

    server = Server(f"/proc/self/fd/{outcome}")
    with open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
        while incoming.peek(1):
            try:
                reply = server.answer(pickle.load(incoming))
            except (CudaError, OSError) as error:
                reply = Failed(str(error))
            libc.fflush(None)
            pickle.dump(reply, outgoing, pickle.HIGHEST_PROTOCOL)
            outgoing.flush()
    os._exit(0)
