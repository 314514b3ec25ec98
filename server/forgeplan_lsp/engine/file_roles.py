"""Decides which files in a .forgeplan folder are read, and which parser reads each one."""

from typing import Literal

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.rules.config import parse_config
from forgeplan_lsp.engine.syntax.frontmatter import parse_artifact
from forgeplan_lsp.engine.syntax.phase_state import StateFile
from forgeplan_lsp.engine.syntax.records import FILE_START, Code, File, Problem
from forgeplan_lsp.engine.syntax.text import Span, Text
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH, FOLDER_KINDS, STATE_FOLDER

CODES = (Code("unreadable-file", "error", "The file is not UTF-8, is too large, or cannot be opened"),)
Role = Literal["artifact", "config", "state"]
# The file types that a symbolic link may point to, and the reasons for not following a link.
SUFFIXES = {".md": (".md", ".markdown"), ".yaml": (".yaml", ".yml")}
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")  # of documents outside the workspace
LEADS_OUTSIDE = "It is a symbolic link that leads outside the repository"
OTHER_TYPE = "It is a symbolic link to another type of file"


def classify_file(path: str) -> Role | None:
    folder, _, name = path.partition("/")
    if path == CONFIG_PATH:
        return "config"
    if "/" in name or name.startswith((".", "_")):
        return None
    if folder == STATE_FOLDER and name.endswith(".yaml"):
        return "state"
    if folder in FOLDER_KINDS and name.endswith(".md") and name.lower() != "readme.md":
        return "artifact"
    return None


def parse_file(path: str, raw: bytes, preset: str | None = None) -> File:
    if len(raw) > limits.FILE_BYTES:
        return unreadable(path, "The file is larger than the limit of 1 MiB.")
    try:
        text = Text(raw.decode())
    except UnicodeDecodeError as error:
        offset = len(Text(raw[: error.start].decode()).value)
        message = f"The file is not UTF-8 (byte 0x{raw[error.start]:02X}). Save it as UTF-8."
        return File(path, raw, (Problem("unreadable-file", message, Span(offset, offset + 1)),))
    role = classify_file(path)
    if role is None:
        return File(path, raw, ())
    if role == "config":
        return parse_config(raw, text, preset)
    return StateFile(path, raw, ()) if role == "state" else parse_artifact(path, raw, text)


def unreadable(path: str, why: str) -> File:
    """Return an empty file whose only problem is that it cannot be read."""
    return File(path, b"", (Problem("unreadable-file", why, FILE_START),))
