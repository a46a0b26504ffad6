"""This module reads the source text of a file and of its own headers.

The debug information says what has been compiled. It lacks two things, which are read here: the
names of a kernel's parameters, and the templates that nothing has used yet.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.DOTALL
)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)
ATTRIBUTE = re.compile(r"\b__(?:launch_bounds|cluster_dims|maxnreg|attribute)__\s*\(")
SCOPE_OR_TEMPLATE = re.compile(
    r"\bnamespace\b\s*(?P<namespace>[\w:]*)\s*\{|[{}]"
    r"|\btemplate\s*<[^;{}]*?\b__global__\b[^;{}(]*?(?P<kernel>\w+)\s*\("
)
TYPE_WORDS = {"bool", "char", "const", "double", "float", "int", "long", "short", "unsigned"}


def blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def end_of_parentheses(text: str, start: int) -> int:
    """Returns the position of the `)` that matches the `(` just before `start`."""
    depth = 1
    for found in re.compile(r"[()]").finditer(text, start):
        depth += 1 if found[0] == "(" else -1
        if depth == 0:
            return found.start()
    return len(text)


def plain_code(text: str) -> str:
    """Blanks comments, literals and attributes. All the rest keeps its line."""
    code = COMMENT_OR_LITERAL.sub(lambda found: blanked(found[0]), text)
    while found := ATTRIBUTE.search(code):
        end = end_of_parentheses(code, found.end()) + 1
        code = code[: found.start()] + blanked(code[found.start() : end]) + code[end:]
    return code


def name_in(declaration: str) -> str:
    """Gives "x" for "const float* __restrict__ x", and "" if the parameter has no name."""
    declaration = re.sub(r"=.*|\[[^\]]*\]", "", declaration, flags=re.DOTALL)
    found = re.search(r"\w.*[\s*&>](\w+)[\s)]*$", declaration, re.DOTALL)
    return found[1] if found and found[1] not in TYPE_WORDS and "__" not in found[1] else ""


def names_in_parentheses(code: str, start: int) -> list[str]:
    listed = code[start : end_of_parentheses(code, start)]
    while (simpler := re.sub(r"<[^<>]*>", " ", listed)) != listed:  # These may hold commas.
        listed = simpler
    return [name_in(declaration) for declaration in listed.split(",") if declaration.strip()]


def kernel_templates_in(code: str) -> Iterator[tuple[str, list[str]]]:
    scopes: list[str] = []
    for found in SCOPE_OR_TEMPLATE.finditer(code):
        if found["kernel"]:
            name = "::".join([*filter(None, scopes), found["kernel"]])
            yield name, names_in_parentheses(code, found.end())
        elif found[0] == "}":
            scopes = scopes[:-1]
        else:
            scopes.append(found["namespace"] or "")


def include_folders(options: Sequence[str]) -> list[Path]:
    joined = [option[2:].removeprefix("=") for option in options if option.startswith("-I")]
    apart = [after for option, after in zip(options, options[1:], strict=False) if option == "-I"]
    return [Path(folder) for folder in joined + apart if folder]


class Sources:
    def __init__(self, file: Path, options: Sequence[str]) -> None:
        self._folders = include_folders(options)
        self._contents: dict[Path, bytes] = {}
        self._code: dict[Path, str] = {}
        self._read(file)
        for option in options:
            if option.endswith((".cu", ".cpp")) and Path(option).is_file():
                self._read(Path(option))
        # Each template has the names of its parameters.
        self.kernel_templates = {
            name: parameters
            for code in self._code.values()
            for name, parameters in kernel_templates_in(code)
        }

    def _read(self, file: Path) -> None:
        real = file.resolve()
        if real in self._contents:
            return
        self._contents[real] = file.read_bytes()
        text = self._contents[real].decode(errors="replace")
        self._code[real] = plain_code(text)
        for header in INCLUDE.findall(text):
            places = [folder / header for folder in (file.parent, *self._folders)]
            if found := next((place for place in places if place.is_file()), None):
                self._read(found)

    def has_file(self, file: Path) -> bool:
        return file.resolve() in self._code

    def mention(self, pattern: str) -> bool:
        return any(re.search(pattern, code) for code in self._code.values())

    def have_changed(self) -> bool:
        files = self._contents.items()
        return any(not file.is_file() or file.read_bytes() != content for file, content in files)

    def parameter_names(self, file: Path, line: int, function: str) -> list[str]:
        """Returns an empty list for a function that a macro has written."""
        code = self._code[file.resolve()].split("\n", line - 1)[-1]
        found = re.match(rf"[^\n]*?\b{re.escape(function)}\s*(<[^(]*)?\(", code)
        return names_in_parentheses(code, found.end()) if found else []
