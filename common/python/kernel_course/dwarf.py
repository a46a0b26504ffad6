"""This module reads a library's debug information, in the format DWARF, into a tree.

The programs readelf and addr2line do the decoding. They are part of binutils, which g++ needs too.
"""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

# readelf prints a line for each entry, and then a line for each of its attributes:
#    <1><2a>: Abbrev Number: 2 (DW_TAG_base_type)
#       <2d>   DW_AT_name        : (indirect string, offset: 0x1b): float
LINE = re.compile(
    r"^ <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)"
    r"|^ +<\w+> +DW_AT_(\w+) *: (?:\(indirect[^)]*\): )?(.*)",
    re.MULTILINE,
)


@dataclass(eq=False)
class Entry:
    tag: str
    parent: Entry | None
    by_offset: dict[int, Entry] = field(repr=False)
    attributes: dict[str, str] = field(default_factory=dict)
    children: list[Entry] = field(default_factory=list, repr=False)

    def _referred_to(self, reference: str | None) -> Entry | None:
        return self.by_offset[int(reference.split()[0].strip("<>"), 16)] if reference else None

    def original(self) -> Entry:
        """Returns the entry that describes the function. Inlining separates that from the code."""
        origin = self._referred_to(self.attributes.get("abstract_origin"))
        return origin.original() if origin else self

    def declaration(self) -> Entry:
        """Returns the entry in the namespace or class that declares this definition."""
        original = self.original()
        return original._referred_to(original.attributes.get("specification")) or original

    def text(self, attribute: str) -> str:
        for entry in self, self.original(), self.declaration():
            if attribute in entry.attributes:
                return entry.attributes[attribute]
        return ""

    def number(self, attribute: str) -> int | None:
        found = re.match(r"0x[0-9a-f]+\b|\d+\b(?! byte block)", self.text(attribute))
        return int(found[0], 0) if found else None

    def type(self) -> Entry | None:
        """Returns None for void."""
        return self._referred_to(self.text("type"))

    def tagged(self, *tags: str) -> list[Entry]:
        return [child for child in self.children if child.tag in tags]


def output_of(command: list[str], given: str = "") -> str:
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(
        command, input=given.encode(), env=environment, capture_output=True, check=True
    )
    return os.fsdecode(done.stdout)


def read_entries(library: Path) -> list[Entry]:
    by_offset: dict[int, Entry] = {}
    ancestors: list[Entry] = []
    for line in LINE.finditer(output_of(["readelf", "--debug-dump=info", str(library)])):
        depth, offset, tag, attribute, value = line.groups()
        if not tag:
            ancestors[-1].attributes[attribute] = value
            continue
        del ancestors[int(depth) :]
        entry = Entry(tag, ancestors[-1] if ancestors else None, by_offset)
        if entry.parent:
            entry.parent.children.append(entry)
        by_offset[int(offset, 16)] = entry
        ancestors.append(entry)
    return list(by_offset.values())


def source_files(library: Path, symbol_offsets: Iterable[int]) -> dict[int, Path]:
    """Returns the file that defines the function at each offset in the library."""
    command = ["addr2line", "--addresses", "--inlines", "--exe", str(library)]
    files, symbol_offset = {}, 0
    for line in output_of(
        command, "".join(f"{symbol_offset:#x}\n" for symbol_offset in symbol_offsets)
    ).splitlines():
        if line.startswith("0x"):
            symbol_offset = int(line, 16)
        else:  # Any functions that were inlined there come first, so the last line counts.
            files[symbol_offset] = Path(line.rpartition(":")[0])
    return files
