"""A Python with the server in it, which runs from any folder and writes nothing to it."""

import io
import shutil
import subprocess
import tempfile
import zipfile
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from binaries import copy_without_symbols, needed_libraries
from pinned_python import installation
from targets import PYTHON, Target, this_target
from wheels import dependency_wheels, unpack

# These need a library that is not shipped. `platform` does without _wmi, whose queries are slow.
_UNUSED_MODULES = ("_curses*", "_*dbm.*", "_tkinter.*", "_uuid.*", "readline.*", "_wmi.*")
_NEEDLESS = ("winsound.*", "_test*", "_ctypes_test.*", "_xx*", "xx*", "*.ico")
_UNUSED_LIBRARY = (
    *("__pycache__", "config-3*", "lib-dynload", "site-packages", "test", "ensurepip", "venv"),
    *("curses", "idlelib", "pydoc_data", "tkinter", "turtle*"),
)
# Of Pygments' lexers, the server reads JSON with `data`. Rich and pytest import the others.
_USED_LEXERS = ("__init__", "_mapping", "data", "diff", "python", "special")
_SCRIPT = """#!/bin/sh
self=$0
if [ -L "$self" ]; then self=$(readlink -f "$self"); fi
exec "${{self%/*}}/../python/{interpreter}" -I -m forgeplan_lsp "$@"
"""
_MAIN = "from forgeplan_lsp.cli.main import main\nraise SystemExit(main())\n"


def bundle_runtime(target: Target, server: Path, bundled: Path) -> None:
    """Fills `python`, `licences`, and `bin`, which contains only the command since it goes on users' PATH."""
    home = bundled / "python"
    with tempfile.TemporaryDirectory() as scratch:
        source = installation(target, Path(scratch, target.name))
        # Bytecode is the same on every platform, but only this version of Python can write it.
        host = this_target()
        own = source if host == target else installation(host, Path(scratch, host.name))
        compiler = own / host.interpreter
        _copy_binaries(target, source, home)
        _zip_standard_library(target, source, home, compiler)
        shutil.copytree(source / "licences", bundled / "licences")
        for wheel in (server, *dependency_wheels(server, target, extras={"mcp"})):
            unpack(wheel, home / target.site_packages)
        _remove_unused_lexers(home / target.site_packages)
        _compile(compiler, home / target.site_packages)
    _write_command(target, bundled)


def _copy_binaries(target: Target, source: Path, home: Path) -> None:
    modules = list((source / target.extension_modules).iterdir())
    unused = {it for it in modules if any(map(it.match, (*_UNUSED_MODULES, *_NEEDLESS)))}
    programs = [source / target.interpreter, *(module for module in modules if module not in unused)]
    for program in programs:
        copy_without_symbols(program, home / program.relative_to(source))

    folders = (source, source / "Library" / "bin") if target.is_windows else (source / "lib",)
    on_offer = {file.name.lower(): file for folder in folders for file in folder.iterdir()}
    # On Windows, wheels link to two libraries that Python itself does not.
    pending = {"python3.dll", "vcruntime140_1.dll"}.union(*map(needed_libraries, programs))
    while pending:
        if library := on_offer.pop(pending.pop().lower(), None):
            copy_without_symbols(library, home / ("" if target.is_windows else "lib") / library.name)
            pending |= needed_libraries(library)


def _remove_unused_lexers(site_packages: Path) -> None:
    for lexer in site_packages.glob("pygments/lexers/*.py"):
        if lexer.stem not in _USED_LEXERS:
            lexer.unlink()


def _zip_standard_library(target: Target, source: Path, home: Path, compiler: Path) -> None:
    """Writes only bytecode, in one file that Python finds automatically. The .vsix compresses it."""
    library = source / "trimmed"
    shutil.copytree(
        source / target.standard_library, library, ignore=shutil.ignore_patterns(*_UNUSED_LIBRARY)
    )
    _compile(compiler, library, "-b")
    archive = (home / target.standard_library).with_name(f"python{PYTHON.replace('.', '')}.zip")
    with zipfile.ZipFile(archive, "w") as zipped:
        for file in sorted(library.rglob("*.pyc")):
            zipped.write(file, file.relative_to(library))


def _compile(compiler: Path, folder: Path, *options: str) -> None:
    # Unpacking a .vsix changes every file's date, which would outdate ordinary bytecode.
    lasting = ("--invalidation-mode", "unchecked-hash", "-s", str(folder))
    subprocess.run(
        [compiler, "-I", "-W", "ignore", "-m", "compileall", "-q", *lasting, *options, folder], check=True
    )


def _write_command(target: Target, bundled: Path) -> None:
    command = bundled / "bin" / "forgeplan-lsp"
    command.parent.mkdir()
    if not target.is_windows:
        command.write_text(_SCRIPT.format(interpreter=target.interpreter), encoding="utf-8", newline="\n")
        command.chmod(0o755)
        return
    # The launcher that pip uses. A batch file would let cmd.exe read `&` and `%` in a title.
    script = io.BytesIO()
    with zipfile.ZipFile(script, "w") as zipped:
        zipped.writestr("__main__.py", _MAIN)
    launcher = files("distlib").joinpath("t64.exe").read_bytes()
    shebang = b'#!<launcher_dir>\\"..\\python\\python.exe" -I\r\n'
    command.with_suffix(".exe").write_bytes(launcher + shebang + script.getvalue())
    [licence] = (it for it in distribution("distlib").files or () if it.name == "LICENSE.txt")
    (bundled / "licences" / "distlib.txt").write_bytes(licence.read_binary())
