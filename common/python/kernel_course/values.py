"""This module checks one Python value against one C type, and turns it into bytes.

Each function also returns a cost, which is 0 for an exact fit. Of several overloads, the one with
the least cost is called.
"""

import math
import struct
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .c_types import Array, CType, DType, Number, Pointer, Struct, dtype_of, parts_of
from .errors import ArgumentError

# These are the costs. An array that only holds the right numbers, as float32 does for a float4*,
# is far from exact.
ADDS_CONST, SAME_KIND, OTHER_KIND, REINTERPRETED = 1, 2, 4, 1000


@dataclass(frozen=True)
class ArrayUse:
    """This is an array in an argument. The address of its copy goes at byte `position`."""

    name: str
    position: int
    array: NDArray[Any]
    alignment: int


@dataclass
class Encoded:
    data: bytearray
    arrays: list[ArrayUse] = field(default_factory=list)
    cost: int = 0


def describe(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype}"
    if isinstance(value, int | float | np.generic):
        return f"the {type(value).__name__} {value}"
    name = type(value).__name__
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def refusal(name: str, kind: CType, needs: str, value: object, hint: str = "") -> ArgumentError:
    message = f"`{name}` ({kind.name}) needs {needs}, but it got {describe(value)}"
    return ArgumentError(f"{message}; {hint}" if hint else message)


def sole_number(dtype: DType) -> DType | None:
    """Gives float32 for a dtype that is nothing but float32s, as that of a float4 is."""
    if dtype.subdtype:
        return sole_number(dtype.subdtype[0])
    if dtype.kind == "c" and dtype.isnative:
        return np.dtype(f"f{dtype.itemsize // 2}")
    if dtype.fields is None:
        return dtype
    members = [member[0] for member in dtype.fields.values()]
    numbers = {sole_number(member) for member in members}
    has_no_padding = sum(member.itemsize for member in members) == dtype.itemsize
    return numbers.pop() if len(numbers) == 1 and has_no_padding else None


def have_same_layout(a: DType, b: DType) -> bool:
    """Returns whether the types hold the same numbers at the same offsets, whatever the names."""
    if a.itemsize != b.itemsize:
        return False
    ours, theirs = sole_number(a), sole_number(b)
    if ours is not None and theirs is not None:
        return ours == theirs
    if a.subdtype and b.subdtype:
        return have_same_layout(a.subdtype[0], b.subdtype[0])
    if a.fields is None or b.fields is None or len(a.fields) != len(b.fields):
        return False
    pairs = zip(a.fields.values(), b.fields.values(), strict=True)
    return all(x[1] == y[1] and have_same_layout(x[0], y[0]) for x, y in pairs)


def cost_of_elements(given: DType, target: CType, wanted: DType) -> int | None:
    """Returns None if such an array does not hold values of the target's type."""
    _, first = next(parts_of(target), (0, target))
    number = sole_number(wanted)
    if isinstance(first, Number) and number is not None:
        if given.name == first.narrow_float:
            return 0 if first is target else REINTERPRETED
        if first.is_character and given.itemsize == 1 and given.kind in "iuS":
            return 0 if given == wanted else SAME_KIND
        if first.narrow_float and given == number:
            return REINTERPRETED
    if have_same_layout(given, wanted):
        return 0
    is_vector = number is not None and not isinstance(target, Number)
    return REINTERPRETED if is_vector and sole_number(given) == number else None


def check_contiguous(name: str, kind: CType, array: NDArray[Any]) -> None:
    if array.flags.c_contiguous:
        return
    hint = "pass np.ascontiguousarray(...) of it, and read any results from that copy"
    if array.flags.f_contiguous:
        hint += ". If the kernel expects column-major order, pass its transpose, .T"
    raise ArgumentError(
        f"`{name}` ({kind.name}) needs a C-contiguous array, but it got one with the shape "
        f"{array.shape} and the strides {array.strides}; {hint}"
    )


def as_array(name: str, kind: Pointer, value: object) -> object:
    """Makes an array of a value that only has to be read: a string, or a const reference's."""
    target = kind.target
    if kind.is_const and isinstance(target, Number) and target.is_character:
        value = value.encode() if isinstance(value, str) else value
        if isinstance(value, bytes):
            return np.frombuffer(value + b"\0", target.dtype)
    dtype = dtype_of(target)
    is_readable = kind.is_const and kind.is_reference and not isinstance(value, np.ndarray)
    if is_readable and dtype is not None:
        return np.frombuffer(bytes(encode(name, target, value).data), dtype)
    return value


def encode_pointer(name: str, kind: Pointer, value: object) -> Encoded:
    if value is None and not kind.is_reference:
        return Encoded(bytearray(kind.size))
    is_void = kind.target.name == "void"
    wanted = dtype_of(kind.target)
    if wanted is None and kind.is_reference:
        raise ArgumentError(f"`{name}` ({kind.name}) has a type that cannot be passed from Python")
    if wanted is None and not is_void:
        raise refusal(name, kind, "None, since NumPy cannot hold what it points to", value)
    number = None if wanted is None else sole_number(wanted)
    spelling = "..." if wanted is None else repr(wanted) if number is None else f"np.{number}"
    spelling = spelling.replace("dtype(", "np.dtype(", 1)

    value = as_array(name, kind, value)
    if not isinstance(value, np.ndarray):
        hint = f"make one with np.array(..., dtype={spelling})"
        raise refusal(name, kind, "a NumPy array", value, hint)
    cost: int | None = None if value.dtype.hasobject else REINTERPRETED
    if wanted is not None:
        cost = cost_of_elements(value.dtype, kind.target, wanted)
    if cost is None:
        needs = "an array of " + ("numbers" if is_void else spelling.removeprefix("np."))
        hint = f"make it with dtype={spelling}"
        if isinstance(kind.target, Number) and kind.target.narrow_float:
            needs = f"an array of ml_dtypes.{kind.target.narrow_float}"
            hint = f"or pass the values' bits as {spelling}"
        raise refusal(name, kind, needs, value, hint)
    check_contiguous(name, kind, value)
    if kind.is_reference and value.nbytes < kind.target.size:
        raise ArgumentError(f"`{name}` ({kind.name}) needs an array that holds one value")

    alignment = math.gcd(kind.target.size or value.itemsize, 16)
    use = ArrayUse(name, 0, np.asarray(value), alignment)
    return Encoded(bytearray(kind.size), [use], cost + ADDS_CONST * kind.is_const)


def bfloat16_bytes(value: float) -> bytes:
    """A bfloat16 is the upper half of a float32, so it has 8 significant bits."""
    if math.isfinite(value):
        unit = 2.0 ** max(math.frexp(value)[1] - 8, -133)
        value = math.copysign(round(value / unit) * unit, value)
    return struct.pack("<f", value)[2:]


def encode_float(name: str, kind: Number, value: object) -> bytes:
    if not isinstance(value, int | float | np.integer | np.floating):
        raise refusal(name, kind, "a real number", value)
    if kind.narrow_float not in ("", "bfloat16"):
        raise refusal(name, kind, f"an ml_dtypes.{kind.narrow_float}", value)
    try:
        if kind.narrow_float:
            return bfloat16_bytes(float(value))
        return struct.pack(f"<{kind.dtype.char}", float(value))
    except OverflowError:
        raise refusal(name, kind, "a number within its range", value) from None


def encode_integer(name: str, kind: Number, value: object) -> bytes:
    if kind.is_character and isinstance(value, str | bytes) and len(value) == 1 and value.isascii():
        value = ord(value)
    is_bool = kind.dtype.kind == "b"
    if not isinstance(value, int | np.integer | np.bool_):
        hint = "use int() or //" if isinstance(value, float | np.floating) and not is_bool else ""
        raise refusal(name, kind, "True or False" if is_bool else "an integer", value, hint)
    least, most = (0, 1) if is_bool else (np.iinfo(kind.dtype).min, np.iinfo(kind.dtype).max)
    if not least <= int(value) <= most:
        raise refusal(name, kind, f"an integer from {least} to {most}", value)
    return np.array(int(value), kind.dtype).tobytes()


def natural_dtype(value: object) -> DType | None:
    """Gives a Python number the type that its literal has in C++."""
    if isinstance(value, np.generic | bool | float):
        return np.asarray(value).dtype
    if isinstance(value, int):
        return np.dtype(np.int32 if -(2**31) <= value < 2**31 else np.int64)
    return None


def encode_number(name: str, kind: Number, value: object) -> Encoded:
    if isinstance(value, np.generic) and value.dtype.name == kind.narrow_float:
        return Encoded(bytearray(value.tobytes()))
    is_float = kind.dtype.kind == "f" or bool(kind.narrow_float)
    data = encode_float(name, kind, value) if is_float else encode_integer(name, kind, value)
    natural = natural_dtype(value)
    if natural is not None and natural == kind.dtype and not kind.narrow_float:
        return Encoded(bytearray(data))
    is_same_kind = is_float == isinstance(value, float | np.floating)
    return Encoded(bytearray(data), cost=SAME_KIND if is_same_kind else OTHER_KIND)


def members_of(name: str, kind: Struct | Array) -> list[tuple[str, int, CType]]:
    """Gives each member's name for messages, its offset and its type."""
    if isinstance(kind, Struct):
        return [(f"{name}.{m.name}", m.offset, m.type) for m in kind.members]
    row, size = kind.element, kind.size // max(kind.shape[0], 1)
    if len(kind.shape) > 1:
        row = Array(kind.element.name + "[]", size, kind.element, kind.shape[1:])
    return [(f"{name}[{i}]", i * size, row) for i in range(kind.shape[0])]


def encode_members(name: str, kind: Struct | Array, value: object) -> Encoded:
    if isinstance(value, complex | np.complexfloating):
        if isinstance(kind, Struct) and len(kind.members) == 1:  # It wraps the pair of numbers.
            value = (value,)
        else:
            value = (value.real, value.imag)
    elif isinstance(value, np.void | np.ndarray) and value.shape == () and value.dtype.names:
        value = value.item()
    elif isinstance(value, np.ndarray) and value.ndim > 0:
        value = list(value)
    names = [member.name for member in kind.members] if isinstance(kind, Struct) else []
    if isinstance(value, dict) and sorted(value) == sorted(names):
        value = [value[member] for member in names]
    members = members_of(name, kind)
    if not isinstance(value, tuple | list) or len(value) != len(members):
        needs = f"a tuple or a dict of ({', '.join(names)})" if names else f"{len(members)} values"
        raise refusal(name, kind, needs, value)

    whole = Encoded(bytearray(kind.size))
    for (label, offset, member), item in zip(members, value, strict=True):
        part = encode(label, member, item)
        whole.data[offset : offset + member.size] = part.data
        whole.arrays += [replace(use, position=offset + use.position) for use in part.arrays]
        whole.cost += part.cost
    return whole


def encode(name: str, kind: CType, value: object) -> Encoded:
    """Converts a value to the bytes of a C type. `name` is the parameter's name, for messages."""
    if isinstance(kind, Pointer):
        return encode_pointer(name, kind, value)
    if isinstance(kind, Number):
        is_scalar_array = isinstance(value, np.ndarray) and value.shape == ()
        return encode_number(name, kind, np.asarray(value)[()] if is_scalar_array else value)
    if isinstance(kind, Struct | Array):
        return encode_members(name, kind, value)
    raise ArgumentError(f"`{name}` ({kind.name}) has a type that cannot be passed from Python")


def decode(kind: CType, data: bytes) -> object:
    """Gives a Python number, a NumPy array for a C array, or a NumPy record for a struct."""
    dtype = dtype_of(kind)
    assert dtype is not None
    if isinstance(kind, Number) and kind.narrow_float == "bfloat16":
        return np.frombuffer(b"\0\0" + data, np.float32).item()
    value = np.frombuffer(bytearray(data), dtype)[0]
    return value.item() if isinstance(kind, Number) else value
