"""Chooses a file name for each artifact's page that is safe on every file system."""

from itertools import chain, count

from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.report.comments import without_comments

_UNSAFE = regex(r"[^\w-]+")
_WINDOWS_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)))
_LONGEST_BYTES = 200


def choose_page_names(workspace: Workspace) -> dict[str, str]:
    """Returns the names by path. A page is named by its id, or by its key if the id repeats."""
    stems = {artifact: _stem(workspace, artifact) for artifact in workspace.artifacts()}
    taken, names = {"index", *_WINDOWS_DEVICES}, {}
    # An id that is safe as it is written gets its own name first.
    for artifact in sorted(stems, key=lambda artifact: stems[artifact] != artifact.id):
        stem = stems[artifact]
        candidates = chain([stem], map(f"{stem}~{{}}".format, count(2)))
        name = next(candidate for candidate in candidates if candidate.casefold() not in taken)
        taken.add(name.casefold())
        names[artifact.path] = f"{name}.html"
    return names


def _stem(workspace: Workspace, artifact: Artifact) -> str:
    name = artifact.handle if len(workspace.graph.resolve(artifact.id)) > 1 else artifact.id
    return _UNSAFE.sub("_", without_comments(name)).encode()[:_LONGEST_BYTES].decode(errors="ignore") or "_"
