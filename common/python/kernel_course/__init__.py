"""Runs the kernels of a CUDA file on NumPy arrays, on a GPU or on the course's simulator.

    kernels = kernel_course.load("rows.cu")
    run = kernels.row_sums[grid, block](x, out, rows, cols)

docs/python.md is the manual.
"""

from .errors import ArgumentError, CompileError, Error, FindingError, KernelWarning, LaunchError
from .kernels import Function, Kernels, Launcher, load
from .results import Estimate, Measurement, Report, Run

__all__ = [
    "ArgumentError",
    "CompileError",
    "Error",
    "Estimate",
    "FindingError",
    "Function",
    "KernelWarning",
    "Kernels",
    "LaunchError",
    "Launcher",
    "Measurement",
    "Report",
    "Run",
    "load",
]
