"""Workspaces and tools that several groups of tests need."""

import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parent.parent
CORPUS = REPO.parent / "shared" / "corpus"

WINDOWS = sys.platform == "win32"
posix_only = pytest.mark.skipif(WINDOWS, reason="requires POSIX")
needs_symlinks = pytest.mark.skipif(
    WINDOWS, reason="symlinks need a privilege on Windows, and do not work in Wine"
)


def wait_for(condition, seconds=60):
    """Polls `condition` and returns its first true result. Only a failing test reaches the time limit."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s")
        time.sleep(0.02)
    return result


def require_tool(name):
    found = shutil.which(name)
    if found:
        return found
    if os.environ.get("FORGEPLAN_REQUIRE_EDITORS") == "1":
        pytest.fail(f"{name} is not on PATH, and FORGEPLAN_REQUIRE_EDITORS forbids skipping")
    pytest.skip(f"{name} is not on PATH")


def copy_example(destination):
    """Copies only .forgeplan. The packs lose their checks, which would fail without the source files."""
    project = _copy_workspace(REPO / "docs" / "example", destination)
    for pack in project.glob(".forgeplan/evidence/*.md"):
        pack.write_bytes(re.sub(rb"(?ms)^checks:.*?(?=^---)", b"", pack.read_bytes()))
    return project


def copy_case(name, destination):
    if not (CORPUS.parent / "cases" / name).is_dir():
        pytest.skip("the reference cases are not beside this checkout")
    return _copy_workspace(CORPUS.parent / "cases" / name, destination)


def copy_corpus(destination):
    if not CORPUS.is_dir():
        pytest.skip("the reference corpus is not beside this checkout")
    return _copy_workspace(CORPUS / "forgeplan", destination)


def _copy_workspace(source, destination):
    # File by file, so that the copy is writable even where the source is not.
    for path in (source / ".forgeplan").rglob("*"):
        if path.is_file():
            target = Path(destination) / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return Path(destination)
