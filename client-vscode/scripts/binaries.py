"""Reads and trims the programs and libraries of any platform."""

import shutil
from pathlib import Path, PurePosixPath

import lief

# The section table's offset and size in a 64-bit ELF header. The loader reads only segments.
_SECTION_TABLE_FIELDS = ((0x28, 0x30), (0x3C, 0x40))


def copy_without_symbols(source: Path, destination: Path) -> None:
    """Only Linux's builds carry debug symbols. Any change to a macOS binary would break its signature."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, destination)
    binary = lief.parse(source)
    if isinstance(binary, lief.ELF.Binary) and binary.has_section(".debug_info"):
        loaded = max(segment.file_offset + segment.physical_size for segment in binary.segments)
        content = bytearray(source.read_bytes()[:loaded])
        for start, end in _SECTION_TABLE_FIELDS:
            content[start:end] = bytes(end - start)
        destination.write_bytes(content)


def needed_libraries(file: Path) -> set[str]:
    """Returns the needed libraries that may be bundled. An absolute path means a system library."""
    binary = lief.parse(file)
    if isinstance(binary, lief.MachO.Binary):
        names = [library.name for library in binary.libraries]
    elif isinstance(binary, lief.ELF.Binary | lief.PE.Binary):
        names = [str(library) for library in binary.libraries]
    else:
        raise SystemExit(f"{file} is no program or library.")
    return {PurePosixPath(name).name for name in names if not name.startswith("/")}
