"""This module wraps the CUDA runtime's calls that a worker makes. The simulator has them too."""

import ctypes
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p

from .messages import LaunchShape

libc = ctypes.CDLL(None)

# These are values of the runtime's enums.
MEMCPY_HOST_TO_DEVICE, MEMCPY_DEVICE_TO_HOST, MEMCPY_DEFAULT = 1, 2, 4
MEM_ATTACH_GLOBAL = 1
MAX_DYNAMIC_SHARED_MEMORY_SIZE = 8

STRUCT_BYTES = 8192  # This is room for cudaDeviceProp or cudaFuncAttributes, in any version.


class CudaError(Exception):
    pass


class Dim3(ctypes.Structure):
    _fields_ = (("x", c_uint), ("y", c_uint), ("z", c_uint))


def view_of(data: bytearray) -> ctypes.Array[ctypes.c_char]:
    return (ctypes.c_char * len(data)).from_buffer(data)


class Runtime:
    """This is the CUDA runtime that a library was linked with. It is called through the library."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.api = library
        self.api.cudaGetErrorString.restype = c_char_p
        self.api.cudaGetErrorName.restype = c_char_p

    def check(self, status: int) -> None:
        if status != 0:
            self.api.cudaGetLastError()
            text, name = self.api.cudaGetErrorString(status), self.api.cudaGetErrorName(status)
            raise CudaError(f"{text.decode()} ({name.decode()})")

    def succeeds(self, status: int) -> bool:
        """Returns whether a call succeeded. Clears any error, so the user's code never sees it."""
        self.api.cudaGetLastError()
        return status == 0

    def wait(self) -> None:
        self.check(self.api.cudaGetLastError())
        self.check(self.api.cudaDeviceSynchronize())

    def device_name(self) -> str:
        properties = ctypes.create_string_buffer(STRUCT_BYTES)  # Its first member is the name.
        self.check(self.api.cudaGetDeviceProperties(properties, 0))
        return properties.value.decode()

    def is_kernel(self, function: int) -> bool:
        attributes = ctypes.create_string_buffer(STRUCT_BYTES)
        return self.succeeds(self.api.cudaFuncGetAttributes(attributes, c_void_p(function)))

    def is_device_variable(self, symbol: int) -> bool:
        return self.succeeds(self.api.cudaGetSymbolSize(byref(c_size_t()), c_void_p(symbol)))

    def read_variable(self, symbol: int, size: int) -> bytes:
        data = bytearray(size)
        whole = (c_size_t(size), c_size_t(0), MEMCPY_DEVICE_TO_HOST)
        self.check(self.api.cudaMemcpyFromSymbol(view_of(data), c_void_p(symbol), *whole))
        return bytes(data)

    def write_variable(self, symbol: int, data: bytes) -> None:
        whole = (c_size_t(len(data)), c_size_t(0), MEMCPY_HOST_TO_DEVICE)
        self.check(self.api.cudaMemcpyToSymbol(c_void_p(symbol), data, *whole))
        self.wait()

    def allocate(self, size: int, is_managed: bool) -> int:
        start = c_void_p()
        if size > 0 and is_managed:
            self.check(self.api.cudaMallocManaged(byref(start), c_size_t(size), MEM_ATTACH_GLOBAL))
        elif size > 0:
            self.check(self.api.cudaMalloc(byref(start), c_size_t(size)))
        return start.value or 0

    def free(self, start: int) -> None:
        self.succeeds(self.api.cudaFree(c_void_p(start)))  # After a fault, every call fails.

    def copy(self, to: int, source: int, size: int) -> None:
        if size > 0:
            ends = (c_void_p(to), c_void_p(source))
            self.check(self.api.cudaMemcpy(*ends, c_size_t(size), MEMCPY_DEFAULT))

    def prefetch(self, start: int, size: int) -> None:
        """Moves managed memory to a real GPU, so that no time includes its page faults.

        The runtime's call changed in CUDA 13, so this is the driver's. WSL2 refuses it harmlessly.
        """
        ctypes.CDLL("libcuda.so.1").cuMemPrefetchAsync(c_void_p(start), c_size_t(size), 0, None)

    def launch(self, kernel: int, shape: LaunchShape, arguments: list[bytearray]) -> None:
        views = [view_of(argument) for argument in arguments]
        addresses = (c_void_p * len(views))(*map(ctypes.addressof, views))
        grid, block, shared = Dim3(*shape.grid), Dim3(*shape.block), c_size_t(shape.shared_bytes)
        self.check(
            self.api.cudaLaunchKernel(c_void_p(kernel), grid, block, addresses, shared, None)
        )

    def allow_shared_memory(self, kernel: int, size: int) -> None:
        """More than 48 kB must be asked for. If the GPU has too little, the launch says so."""
        attributes = (c_size_t * (STRUCT_BYTES // 8))()  # Its first member is the static size.
        self.check(self.api.cudaFuncGetAttributes(attributes, c_void_p(kernel)))
        if size > 0 and attributes[0] + size > 48 * 1024:
            attribute = (MAX_DYNAMIC_SHARED_MEMORY_SIZE, c_int(size))
            self.succeeds(self.api.cudaFuncSetAttribute(c_void_p(kernel), *attribute))

    def timed_launch(self, kernel: int, shape: LaunchShape, arguments: list[bytearray]) -> float:
        """Returns milliseconds. A second launch could change the results, so there is only one."""
        start, stop, elapsed = c_void_p(), c_void_p(), c_float()
        self.check(self.api.cudaEventCreate(byref(start)))
        self.check(self.api.cudaEventCreate(byref(stop)))
        # The stream sleeps until all three are queued, so that the time has no Python in it.
        microseconds = c_void_p(1000)
        self.check(self.api.cudaLaunchHostFunc(None, libc.usleep, microseconds))
        self.check(self.api.cudaEventRecord(start, None))
        self.launch(kernel, shape, arguments)
        self.check(self.api.cudaEventRecord(stop, None))
        self.wait()
        self.check(self.api.cudaEventElapsedTime(byref(elapsed), start, stop))
        self.check(self.api.cudaEventDestroy(start))
        self.check(self.api.cudaEventDestroy(stop))
        return elapsed.value
