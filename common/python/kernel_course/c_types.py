"""This module describes C++ types, as far as they matter for passing a value."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .dwarf import Entry

DType = np.dtype[Any]


@dataclass(frozen=True)
class CType:
    """A plain CType, of no subclass, is a type that Python cannot make, such as a union."""

    name: str
    size: int


@dataclass(frozen=True)
class Number(CType):
    dtype: DType
    is_character: bool = False
    # NumPy lacks bfloat16 and FP8, so `dtype` is then that of the bits, and this is the name of
    # the dtype in the package ml_dtypes.
    narrow_float: str = ""


@dataclass(frozen=True)
class Pointer(CType):
    target: CType
    is_const: bool
    is_reference: bool


@dataclass(frozen=True)
class Array(CType):
    element: CType
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Member:
    name: str
    offset: int
    type: CType


@dataclass(frozen=True)
class Struct(CType):
    members: tuple[Member, ...]
    is_passed_as_in_c: bool  # A copy constructor or a large alignment changes how it is passed.


VOID = CType("void", 0)
POINTER_BYTES = 8

# These are DWARF's encodings of numbers, each with NumPy's letter for that kind.
KINDS = {2: "b", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u", 16: "u"}
COMPLEX = 3  # This is DWARF's encoding of a complex number.

USUAL_SPELLINGS = {
    "short int": "short",
    "short unsigned int": "unsigned short",
    "long int": "long",
    "long unsigned int": "unsigned long",
    "long long int": "long long",
    "long long unsigned int": "unsigned long long",
}

# CUDA defines each of these as a struct around its bits.
SMALL_FLOATS = {
    "__half": Number("__half", 2, np.dtype("f2")),
    "__nv_bfloat16": Number("__nv_bfloat16", 2, np.dtype("u2"), narrow_float="bfloat16"),
    "__nv_fp8_e4m3": Number("__nv_fp8_e4m3", 1, np.dtype("u1"), narrow_float="float8_e4m3fn"),
    "__nv_fp8_e5m2": Number("__nv_fp8_e5m2", 1, np.dtype("u1"), narrow_float="float8_e5m2"),
}
ALIASES = ("typedef", "const_type", "volatile_type", "restrict_type")


def is_const(entry: Entry | None) -> bool:
    while entry and entry.tag in (*ALIASES, "array_type"):
        if entry.tag == "const_type":
            return True
        entry = entry.type()
    return False


def read_number(entry: Entry, size: int) -> CType:
    name = USUAL_SPELLINGS.get(entry.text("name"), entry.text("name"))
    encoding = entry.number("encoding") or 0
    if encoding == COMPLEX and size <= 16:
        return Array(name, size, Number(name, size // 2, np.dtype(f"f{size // 2}")), (2,))
    if encoding not in KINDS or size > 8 or (KINDS[encoding] == "f" and size < 4):
        return CType(name, size)
    return Number(name, size, np.dtype(f"{KINDS[encoding]}{size}"), is_character=name == "char")


def has_own_copying(struct: Entry) -> bool:
    for method in struct.tagged("subprogram"):
        if method.text("defaulted") or method.text("artificial"):
            continue
        if method.text("name").startswith("~"):
            return True
        parameters = [parameter.type() for parameter in method.tagged("formal_parameter")]
        if method.text("name") == struct.text("name").partition("<")[0] and len(parameters) == 2:
            copied = parameters[1]
            while copied and copied.tag in (*ALIASES, "reference_type", "rvalue_reference_type"):
                copied = copied.type()
            if copied is struct:
                return True
    return False


def read_struct(entry: Entry, size: int, enclosing: tuple[Entry, ...]) -> CType:
    name = entry.text("name") or "struct"
    if name in SMALL_FLOATS:
        return SMALL_FLOATS[name]
    if entry in enclosing or entry.text("declaration"):  # A list's node points to its own type.
        return CType(name, size)
    members = []
    is_plain = not has_own_copying(entry) and (entry.number("alignment") or 0) <= 8
    for child in entry.tagged("member", "inheritance"):
        if child.text("declaration"):  # This member is static.
            continue
        offset = child.number("data_member_location")
        if offset is None or child.text("bit_size") or child.text("artificial"):
            return CType(name, size)
        kind = read_type(child.type(), (*enclosing, entry))
        is_plain = is_plain and (not isinstance(kind, Struct) or kind.is_passed_as_in_c)
        if not isinstance(kind, Struct) or kind.members:
            members.append(Member(child.text("name") or kind.name, offset, kind))
    return Struct(name, size, tuple(members), is_plain)


def read_type(entry: Entry | None, enclosing: tuple[Entry, ...] = ()) -> CType:
    if entry is None:
        return VOID
    size = entry.number("byte_size") or 0
    if entry.tag == "base_type":
        return read_number(entry, size)
    if entry.tag in ("structure_type", "class_type"):
        return read_struct(entry, size, enclosing)

    inner = read_type(entry.type(), enclosing)
    # nvcc makes typedefs of its own, with mangled names, which would mean nothing to the user.
    if entry.tag in ("typedef", "enumeration_type") and not entry.text("name").startswith("_Z"):
        return replace(inner, name=entry.text("name") or inner.name)
    if entry.tag in ALIASES:
        return inner
    if entry.tag in ("pointer_type", "reference_type", "rvalue_reference_type"):
        const, is_reference = is_const(entry.type()), entry.tag != "pointer_type"
        name = ("const " if const else "") + inner.name + ("&" if is_reference else "*")
        return Pointer(name, POINTER_BYTES, inner, const, is_reference)
    if entry.tag == "array_type":
        bounds = [axis.number("upper_bound") for axis in entry.tagged("subrange_type")]
        shape = tuple(0 if bound is None else bound + 1 for bound in bounds)
        name = inner.name + "".join(f"[{length}]" for length in shape)
        return Array(name, inner.size * math.prod(shape), inner, shape)
    return CType(entry.text("name") or entry.tag.removesuffix("_type"), size)


def dtype_of(kind: CType) -> DType | None:
    """Returns None if NumPy cannot hold such a value, as when it has a pointer inside."""
    if isinstance(kind, Number):
        return kind.dtype
    if isinstance(kind, Array):
        element = dtype_of(kind.element)
        return None if element is None else np.dtype((element, kind.shape))
    if not isinstance(kind, Struct):
        return None
    formats = [dtype_of(member.type) for member in kind.members]
    if any(dtype is None for dtype in formats):
        return None
    names, offsets = [m.name for m in kind.members], [m.offset for m in kind.members]
    layout: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": kind.size}
    struct: DType = np.dtype(layout)
    return struct


def parts_of(kind: CType, offset: int = 0) -> Iterator[tuple[int, CType]]:
    """Gives the numbers and pointers inside a value, each with its offset."""
    if isinstance(kind, Struct):
        for member in kind.members:
            yield from parts_of(member.type, offset + member.offset)
    elif isinstance(kind, Array):
        for i in range(math.prod(kind.shape)):
            yield from parts_of(kind.element, offset + i * kind.element.size)
    else:
        yield offset, kind


def struct_letters_of(kind: CType) -> str | None:
    """Returns a `struct` letter for each number in a type, or None if ctypes cannot pass it."""
    if isinstance(kind, Struct) and not (kind.is_passed_as_in_c and kind.members):
        return None
    letters, end, alignment = "", 0, 1
    for offset, part in parts_of(kind):
        if not isinstance(part, Number | Pointer) or offset != end + -end % part.size:
            return None
        letters += part.dtype.char if isinstance(part, Number) else "L"
        end, alignment = offset + part.size, max(alignment, part.size)
    return letters if kind.size == end + -end % alignment else None
