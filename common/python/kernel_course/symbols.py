"""This module lists the functions and the global variables that the user's own files define."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import dwarf
from .c_types import CType, is_const, read_type
from .dwarf import Entry
from .sources import Sources


@dataclass(frozen=True)
class Parameter:
    name: str  # It is empty if the source gives none.
    type: CType


@dataclass(frozen=True)
class Signature:
    """A signature describes one function: an overload, or an instance of a template."""

    name: str  # An example is "blas::axpy<float>".
    symbol_offset: int
    parameters: tuple[Parameter, ...]
    result: CType
    type_arguments: tuple[str, ...]  # These are the template's, if it is an instance of one.
    is_device_function: bool

    @property
    def family(self) -> str:
        """The overloads and the instances of a template share this name."""
        return self.name.partition("<")[0]

    def __str__(self) -> str:
        listed = ", ".join(f"{p.type.name} {p.name}".strip() for p in self.parameters)
        return f"{self.name}({listed})"


@dataclass(frozen=True)
class Variable:
    name: str
    symbol_offset: int
    type: CType
    is_const: bool


def full_name(entry: Entry) -> str:
    """Leaves out unnamed namespaces, to which nvcc has given names of its own."""
    names = []
    scope: Entry | None = entry.declaration()
    while scope and scope.parent:
        name = scope.text("name")
        if name and not name.startswith(("_GLOBAL__N_", "_INTERNAL_")):
            names.append(name)
        scope = scope.parent
    return "::".join(reversed(names))


def is_free_function(entry: Entry) -> bool:
    return (
        entry.tag == "subprogram"
        and "low_pc" in entry.attributes
        and re.match(r"(?!operator\b|__|_GLOBAL_)\w", entry.text("name")) is not None
        and not entry.text("object_pointer")
    )


def parameters_of(function: Entry) -> list[Entry]:
    parameters = []
    for child in function.tagged("formal_parameter", "GNU_formal_parameter_pack"):
        parameters += [child] if child.tag == "formal_parameter" else child.children
    return parameters


def has_variable(scope: Entry, name: str) -> bool:
    return any(variable.text("name") == name for variable in scope.tagged("variable"))


def read_signature(entry: Entry, symbol_offset: int, file: Path, sources: Sources) -> Signature:
    parameters = parameters_of(entry.original())
    names = [parameter.text("name") for parameter in parameters]
    # On the host, nvcc renames the parameters of a kernel to __cuda_0, __cuda_1 and so on.
    if "__cuda_0" in names:
        bare_name = entry.text("name").partition("<")[0]
        written = sources.parameter_names(file, entry.number("decl_line") or 1, bare_name)
        names = written if len(written) == len(names) else [""] * len(names)
    types = [read_type(parameter.type()) for parameter in parameters]
    type_arguments = entry.declaration().tagged("template_type_param")
    return Signature(
        name=full_name(entry),
        symbol_offset=symbol_offset,
        parameters=tuple(map(Parameter, names, types)),
        result=read_type(entry.type()),
        type_arguments=tuple(read_type(argument.type()).name for argument in type_arguments),
        # On the host, nvcc replaces the body of a __device__ function by `exit(___)`.
        is_device_function=has_variable(entry.original(), "___"),
    )


def read_symbols(library: Path, sources: Sources) -> tuple[list[Signature], list[Variable]]:
    entries = dwarf.read_entries(library)
    defined = {entry.number("low_pc") or 0: entry for entry in entries if is_free_function(entry)}
    defined.pop(0, None)  # The linker has dropped these, because another file has them too.
    functions = [
        read_signature(defined[symbol_offset], symbol_offset, file, sources)
        for symbol_offset, file in dwarf.source_files(library, defined).items()
        if sources.has_file(file)
    ]
    functions.sort(key=lambda function: defined[function.symbol_offset].number("decl_line") or 0)

    variables = []
    for entry in entries:
        address = re.search(r"\(DW_OP_addr: (\w+)\)", entry.attributes.get("location", ""))
        name = entry.text("name") if address and entry.tag == "variable" else ""
        if address and re.match(r"(?!__)\w", name) and sources.mention(rf"\b{re.escape(name)}\b"):
            symbol_offset, kind = int(address[1], 16), entry.type()
            variables.append(
                Variable(full_name(entry), symbol_offset, read_type(kind), is_const(kind))
            )
    return functions, variables
