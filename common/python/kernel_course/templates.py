"""This module writes the lines of C++ that make nvcc compile an instance of a template."""

from collections.abc import Sequence

import numpy as np

from .values import natural_dtype

C_NAMES = {
    "bool": "bool",
    "int8": "signed char",
    "uint8": "unsigned char",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "int",
    "uint32": "unsigned",
    "int64": "long long",
    "uint64": "unsigned long long",
    "float16": "__half",
    "bfloat16": "__nv_bfloat16",
    "float32": "float",
    "float64": "double",
    "complex64": "float2",
    "complex128": "double2",
}
HEADERS = {"__half": "cuda_fp16.h", "half": "cuda_fp16.h", "__nv_bfloat16": "cuda_bf16.h"}


def with_headers(line: str) -> str:
    headers = {header for name, header in HEADERS.items() if name in line}
    return "".join(f"#include <{header}>\n" for header in sorted(headers)) + line


def pointer_name(number: int) -> str:
    return f"python_instance_{number}"


def pointer_to_instance(instance: str, number: int) -> str:
    """Returns C++ that exports a pointer to the instance, so that the worker can find it."""
    return with_headers(f'extern "C" void* const {pointer_name(number)} = (void*)&{instance};')


def placeholder(value: object, types_numbers: bool) -> str:
    """Returns a C++ argument of the value's type, or `{}`, which takes no part in deduction."""
    if isinstance(value, np.ndarray) and value.dtype.name in C_NAMES:
        return f"({C_NAMES[value.dtype.name]}*)nullptr"
    dtype = natural_dtype(value) if types_numbers else None
    return f"({C_NAMES[dtype.name]})0" if dtype is not None and dtype.name in C_NAMES else "{}"


def launches(template: str, values: Sequence[object]) -> list[str]:
    """Gives the launches to try, in order. Nothing ever runs them.

    In the first, only the arrays choose the types, so that 2.0 can go with an array of float32.
    """
    lists = [", ".join(placeholder(value, typed) for value in values) for typed in (False, True)]
    return [f"{template}<<<1, 1>>>({listed});" for listed in dict.fromkeys(lists)]


def function_with_launch(launch: str, number: int) -> str:
    return with_headers(f"void python_launch_{number}() {{ {launch} }}")
