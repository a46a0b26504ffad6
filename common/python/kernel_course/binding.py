"""This module matches a call's arguments to a function's parameters, and chooses an overload."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from kernel_course_worker.messages import Extent, LaunchShape, Prototype

from .c_types import VOID, CType, Pointer, dtype_of, struct_letters_of
from .errors import ArgumentError
from .symbols import Signature
from .values import REINTERPRETED, Encoded, describe, encode


class AmbiguousCall(ArgumentError):
    """Several functions fit the arguments equally well."""


@dataclass(frozen=True)
class CallArguments:
    """This holds the arguments of a call from Python."""

    positional: Sequence[object]
    keywords: Mapping[str, object]

    def in_order_of(self, names: Sequence[str]) -> list[object]:
        count = len(self.positional) + len(self.keywords)
        takes = f"it takes {len(names)} argument{'' if len(names) == 1 else 's'}"
        for keyword in self.keywords:
            if keyword not in names:
                raise ArgumentError(f"it has no parameter `{keyword}`")
            if names.index(keyword) < len(self.positional):
                raise ArgumentError(f"`{keyword}` is given twice")
        if count > len(names):
            raise ArgumentError(f"{takes}, but it got {count}")
        rest = list(enumerate(names))[len(self.positional) :]
        if missing := [f"`{label(name, i)}`" for i, name in rest if name not in self.keywords]:
            raise ArgumentError(f"{takes}, but it got {count}; add {', '.join(missing)}")
        return [*self.positional, *(self.keywords[name] for _, name in rest)]


@dataclass(frozen=True)
class BoundCall:
    """A function together with its encoded arguments is a bound call."""

    function: Signature
    arguments: list[Encoded]

    @property
    def cost(self) -> int:
        return sum(argument.cost for argument in self.arguments)

    def is_as_deduced(self) -> bool:
        """Returns whether C++ would deduce this instance of the template from the arguments."""
        types = [parameter.type for parameter in self.function.parameters]
        from_arrays = {kind.target.name for kind in types if isinstance(kind, Pointer)}
        from_numbers = set(self.function.type_arguments) - from_arrays
        pairs = zip(types, self.arguments, strict=True)
        is_converted = any(kind.name in from_numbers and given.cost for kind, given in pairs)
        return self.cost < REINTERPRETED and not is_converted


def label(name: str, index: int) -> str:
    return name or f"argument {index + 1}"


def bind(function: Signature, given: CallArguments) -> BoundCall:
    try:
        values = given.in_order_of([parameter.name for parameter in function.parameters])
        pairs = enumerate(zip(function.parameters, values, strict=True))
        return BoundCall(
            function, [encode(label(p.name, i), p.type, value) for i, (p, value) in pairs]
        )
    except ArgumentError as error:
        raise ArgumentError(f"{function}: {error}") from None


def best_overload(functions: Sequence[Signature], given: CallArguments) -> BoundCall:
    fitting, refusals = [], []
    for function in functions:
        try:
            fitting.append(bind(function, given))
        except ArgumentError as error:
            refusals.append(str(error))
    if not fitting:
        heading = [f"no form of {functions[0].family} fits:"] if len(functions) > 1 else []
        raise ArgumentError("\n  ".join(heading + refusals))
    least = min(bound.cost for bound in fitting)
    best = [bound for bound in fitting if bound.cost == least]
    if len(best) > 1:
        name = best[0].function.name
        hint = f'name one, as in kernels["{name}"]'
        if all(bound.function.name == name for bound in best):
            hint = "give each number its type, as in np.float32(2)"
        listed = "".join(f"\n  {bound.function}" for bound in best)
        raise AmbiguousCall(f"the arguments fit several functions; {hint}:{listed}")
    return best[0]


def prototype_of(function: Signature) -> Prototype:
    def letters(kind: CType, what: str) -> str:
        if (found := struct_letters_of(kind)) is None:
            raise ArgumentError(
                f"{function}: Python cannot pass `{what}` ({kind.name}) by value; use a pointer"
            )
        return found

    listed = enumerate(function.parameters)
    parameters = [letters(parameter.type, label(parameter.name, i)) for i, parameter in listed]
    if function.result == VOID:
        return Prototype(parameters, "")
    if dtype_of(function.result) is None:
        raise ArgumentError(
            f"{function}: its result ({function.result.name}) cannot be brought to Python; "
            "write results to an array"
        )
    return Prototype(parameters, letters(function.result, "the result"))


def whole_number(what: str, value: Any, least: int) -> int:  # noqa: ANN401, as users pass anything.
    most = 2**31 - 1  # No GPU takes more blocks, threads or bytes.
    try:
        number = operator.index(value)
    except TypeError:
        hint = "; use // to divide" if isinstance(value, float | np.floating) else ""
        raise ArgumentError(f"{what} needs integers, but it got {describe(value)}{hint}") from None
    if not least <= number <= most:
        raise ArgumentError(f"{what} needs integers from {least} to {most}, but it got {number}")
    return number


def extent_of(what: str, value: object) -> Extent:
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim)
    lengths = list(value) if is_sequence else [value]  # type: ignore[call-overload]
    if not 1 <= len(lengths) <= 3:
        raise ArgumentError(f"{what} has one, two or three dimensions, but it got {len(lengths)}")
    x, y, z, *_ = (*(whole_number(what, length, 1) for length in lengths), 1, 1)
    return x, y, z


def launch_shape(configuration: object) -> LaunchShape:
    """Reads Numba's [grid, block], [grid, block, stream] or [grid, block, stream, shared]."""
    if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
        raise ArgumentError("a launch needs [grid, block], or [grid, block, 0, shared_bytes]")
    grid, block, stream, shared = (*configuration, 0, 0)[:4]
    if stream is not None and not (isinstance(stream, int | np.integer) and stream == 0):
        raise ArgumentError(
            f"the third place is the stream, which must be 0, but it got {describe(stream)}; "
            "shared memory is the fourth: [grid, block, 0, shared_bytes]"
        )
    shared_bytes = whole_number("the shared memory", shared, 0)
    return LaunchShape(extent_of("the grid", grid), extent_of("the block", block), shared_bytes)
