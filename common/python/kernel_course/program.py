"""This module finds a loaded file's functions by name, and instantiates its templates on demand."""

import difflib
import re
import sys
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path

from kernel_course_worker.messages import LaunchShape, Memory

from . import templates
from .binding import AmbiguousCall, BoundCall, CallArguments, best_overload, prototype_of
from .c_types import VOID, dtype_of
from .errors import ArgumentError, CompileError, Error
from .library import Library, with_usual_options
from .results import Run
from .session import Session, Settings
from .sources import Sources
from .symbols import Signature, Variable
from .values import decode, describe


def without_spaces(name: str) -> str:
    return re.sub(r"\s", "", name)


def with_namespace(name: str, known: Iterable[str]) -> str | None:
    """A name may leave out its namespace, if no other namespace has the same name."""
    names = sorted(set(known))
    if name in names:
        return name
    longer = [full for full in names if full.endswith(f"::{name}")]
    if len(longer) > 1:
        raise ArgumentError(f"`{name}` may mean {' or '.join(longer)}; name its namespace too")
    return longer[0] if longer else None


class Program:
    def __init__(self, file: Path, options: Sequence[str], settings: Settings) -> None:
        self.file, self.settings = file, settings
        self.lock = threading.RLock()  # The worker takes one request at a time.
        self.last_run: Run | None = None
        self._sources = Sources(file, options)
        self._epilogue: list[str] = []
        self._named: list[str] = []  # These instances were asked for by name.
        self._deductions: dict[str, str] = {}  # This maps each launch tried to nvcc's error.

        options = with_usual_options(options, self._sources)
        library = Library(file, self._sources, settings.toolchain, options)
        if library.messages:
            print(library.messages, file=sys.stderr)
        self.session = Session(library, settings, [])

    def is_kernel(self, function: Signature) -> bool:
        return function.symbol_offset in self.session.classified.kernels

    def families(self) -> list[str]:
        compiled = [f.family for f in self.session.library.functions if not f.is_device_function]
        return list(dict.fromkeys([*compiled, *self._sources.kernel_templates]))

    def is_namespace(self, name: str) -> bool:
        return any(family.startswith(f"{name}::") for family in self.families())

    def functions(self, name: str) -> list[Signature]:
        """Takes a name that find() has returned."""
        compiled = self.session.library.functions
        if name in self._named:
            symbol_offset = self.session.classified.pointed_at[self._named.index(name)]
            return [function for function in compiled if function.symbol_offset == symbol_offset]
        return [f for f in compiled if without_spaces(name) in (f.family, without_spaces(f.name))]

    def describe(self, name: str) -> list[str]:
        """Gives a line for each function of that name."""
        lines = [
            f"{'__global__ void' if self.is_kernel(f) else f.result.name} {f}"
            for f in self.functions(name)
        ]
        if name in self._sources.kernel_templates:
            parameters = ", ".join(self._sources.kernel_templates[name])
            lines.insert(0, f"__global__ void {name}<...>({parameters})")
        return lines

    def find(self, name: str) -> str:
        """Returns the full name of a function or a namespace, or raises LookupError."""
        family, bracket, arguments = name.strip().partition("<")
        if not bracket and family not in self.families() and self.is_namespace(family):
            return family
        known = with_namespace(family, self.families())
        if known and not bracket:
            return known
        full = (known or family) + bracket + arguments
        if full not in self._named and not self.functions(full):
            self._compile_if_unused(full)
        if any(not function.is_device_function for function in self.functions(full)):
            return full
        if self.functions(full):
            raise LookupError(f"`{full}` is a __device__ function, which only a kernel can call")
        raise LookupError(self._explain_absence(name))

    def _compile_if_unused(self, name: str) -> None:
        """Rebuilds with a use of `name`, since g++ emits no unused template or inline function."""
        family, bracket, _ = name.partition("<")
        bare = re.escape(family.rpartition("::")[2])
        if not bare or not self._sources.mention(rf"\b{bare}\s*\("):
            return
        try:
            self._extend(
                name, templates.pointer_to_instance(name, len(self._named)), [*self._named, name]
            )
        except CompileError:
            if bracket:  # Then nvcc knows best what is wrong with the template's arguments.
                raise

    def _explain_absence(self, name: str) -> str:
        if any(variable.name == name for variable in self.session.device_variables()):
            return f'`{name}` is a variable; use get_variable("{name}") or set_variable()'
        if self._sources.mention(rf"\btemplate\s*<[^;{{}}]*\b{re.escape(name)}\s*\("):
            return f'`{name}` is a template; name its arguments, as in kernels["{name}<float>"]'
        absent = f"{self.file.name} has no kernel or host function `{name}`"
        if close := difflib.get_close_matches(name, self.families(), n=1):
            return f"{absent}; did you mean `{close[0]}`?"
        return f"{absent}; it has {', '.join(self.families()) or 'none at all'}"

    def _variables_that_would_be_lost(self) -> list[str]:
        """Returns the variables that a new worker would lose. Plain device data is copied over."""
        if not self.session.has_state():
            return []
        on_device = self.session.device_variables()
        may_have_changed = self.session.has_called_host or self._sources.mention("__managed__")
        return [
            variable.name
            for variable in self.session.library.variables
            if not variable.is_const
            and (dtype_of(variable.type) is None if variable in on_device else may_have_changed)
        ]

    def _extend(self, what: str, line: str, named: list[str]) -> None:
        """Builds the file again, with one more line at its end."""
        if self._sources.have_changed():
            raise Error(
                f"`{what}` must be compiled, but {self.file.name} has changed; load it again"
            )
        if lost := self._variables_that_would_be_lost():
            example = f'kernels["{what.partition("<")[0]}<...>"]'
            raise Error(
                f"`{what}` must be compiled, and that would reset the variable `{lost[0]}`; "
                f"load the file again, and get {example} before any call"
            )
        earlier, epilogue = self.session, [*self._epilogue, line]
        toolchain, options = self.settings.toolchain, earlier.library.options
        library = Library(self.file, self._sources, toolchain, options, "\n".join(epilogue))
        pointers = [templates.pointer_name(number) for number in range(len(named))]
        session = Session(library, self.settings, pointers)
        session.take_variables_of(earlier)
        earlier.close()
        self.session, self._epilogue, self._named = session, epilogue, named

    def _deduce(self, template: str, values: Sequence[object]) -> str:
        """Lets nvcc choose the instance for these arguments. Returns nvcc's error, or ""."""
        for launch in templates.launches(template, values):
            if launch not in self._deductions:
                try:
                    line = templates.function_with_launch(launch, len(self._epilogue))
                    self._extend(template, line, self._named)
                    self._deductions[launch] = ""
                except CompileError as error:
                    self._deductions[launch] = str(error).partition("\n")[2]
            if not self._deductions[launch]:
                break
        return self._deductions[launch]

    def _kernels(self, name: str) -> list[Signature]:
        return [function for function in self.functions(name) if self.is_kernel(function)]

    def _bind_template(self, template: str, given: CallArguments) -> BoundCall:
        """Takes an instance that has been compiled, if it is the right one, and else makes one."""
        misfit = ""
        if compiled := self._kernels(template):
            try:
                if (bound := best_overload(compiled, given)).is_as_deduced():
                    return bound
            except ArgumentError as error:
                misfit = f"{error}\n"
        names, heading = self._sources.kernel_templates[template], self.describe(template)[0]
        try:
            values = given.in_order_of(names) if given.keywords else given.positional
            refusal = self._deduce(template, values)
        except Error as error:
            raise type(error)(f"{misfit}{heading}: {error}") from None

        try:
            if compiled := self._kernels(template):
                return best_overload(compiled, given)
        except ArgumentError as error:
            if not refusal or isinstance(error, AmbiguousCall):
                raise
        raise ArgumentError(
            f"{misfit}{heading}: nvcc can make no instance for these arguments: "
            f"{', '.join(map(describe, values)) or 'none'}. If they are right, name the "
            f'template\'s own arguments, as in kernels["{template}<float, 16>"].\n{refusal}'
        )

    def _of_kind(self, name: str, is_kernel: bool) -> list[Signature]:
        if name not in self._sources.kernel_templates and not self.functions(name):
            raise ArgumentError(f"`{name}` is a namespace; name a function in it")
        callable_ones = [f for f in self.functions(name) if not f.is_device_function]
        if found := [f for f in callable_ones if self.is_kernel(f) == is_kernel]:
            return found
        if is_kernel:
            raise ArgumentError(f"`{name}` is a host function; call it without [grid, block]")
        raise ArgumentError(f"`{name}` is a kernel; launch it as {name}[grid, block](...)")

    def launch(self, name: str, shape: LaunchShape, given: CallArguments) -> Run:
        with self.lock:
            self.last_run = None
            if name in self._sources.kernel_templates:
                bound = self._bind_template(name, given)
            else:
                bound = best_overload(self._of_kind(name, is_kernel=True), given)
            self.last_run, _ = self.session.call(bound, shape, "device")
            return self.last_run

    def call(self, name: str, memory: Memory, given: CallArguments) -> object:
        with self.lock:
            self.last_run = None
            functions = self._of_kind(name, is_kernel=False)
            if (
                len(functions) == 1
            ):  # If Python cannot call the function at all, that is said first.
                prototype_of(functions[0])
            bound = best_overload(functions, given)
            self.last_run, data = self.session.call(bound, prototype_of(bound.function), memory)
            result = bound.function.result
            return self.last_run if result == VOID else decode(result, data)

    def variable(self, name: str) -> Variable:
        variables = {variable.name: variable for variable in self.session.device_variables()}
        if not (full := with_namespace(name, variables)):
            raise ArgumentError(
                f"{self.file.name} has no __device__ or __constant__ variable `{name}`; "
                f"it has {', '.join(variables) or 'none at all'}"
            )
        if dtype_of(variables[full].type) is None:
            raise ArgumentError(f"NumPy cannot hold `{full}` ({variables[full].type.name})")
        return variables[full]
