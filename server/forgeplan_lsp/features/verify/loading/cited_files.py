"""The files that an evidence pack cites in backticks, and which of them still exist."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from forgeplan_lsp.engine.code.patterns import Pattern
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import once_per_file
from forgeplan_lsp.features.verify.loading.working_tree import list_files
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.disk.sources import Sources
from forgeplan_lsp.store.git.code_changes import list_additions
from forgeplan_lsp.store.git.repository import as_utf8, repository_around

_ONE_WORD = regex(r"[^\s`]{1,300}")
_MOST_PATHS = 200


@once_per_file
def find_cited_paths(pack: Artifact) -> list[str]:
    """Returns each code span that could be a path from the repository root, without its line number.

    It leaves out files in .forgeplan, which are renamed with their titles.
    """
    spans = (pack.text.value[start:end] for start, end, kind, _ in pack.markdown.regions if kind == "code")
    words = (span.strip("` ") for span in spans)
    patterns = (Pattern(word) for word in words if _ONE_WORD.fullmatch(word))
    paths = (pattern.path for pattern in patterns if pattern.path and pattern.is_literal)
    return list(dict.fromkeys(path for path in paths if ".forgeplan" not in path.split("/")))[:_MOST_PATHS]


def find_citations_on_disk(sources: Sources, pack: Artifact) -> list[str]:
    return [path for path in find_cited_paths(pack) if os.path.isfile(_place(sources, path))]


def select_checkable(sources: Sources, paths: Sequence[str]) -> list[str]:
    """Returns the files for which a `file` check would pass. This may start git."""
    files = list_files(sources, only=paths)
    return [path for path in paths if any(files.matching(Pattern(path)))]


def find_lost_citations(snapshot: Snapshot, packs: Iterable[Artifact]) -> dict[Artifact, list[str]]:
    """Returns the cited files that existed when the pack was committed, and are gone. Empty without git."""
    cited = ((pack, path) for pack in packs for path in find_cited_paths(pack))
    absent = [(pack, path) for pack, path in cited if not os.path.lexists(_place(snapshot.sources, path))]
    if not absent:
        return {}
    try:
        with repository_around(snapshot.root) as repository:
            added = list_additions(snapshot, repository)
            absent = [(pack, path) for pack, path in absent if pack.path in added]
            names = "".join(f"{added[pack.path].commit}:{path}\n" for pack, path in absent)
            kinds = repository.run("cat-file", "--batch-check=%(objecttype)", feed=names.encode())
            # A sparse checkout has files that are tracked, but not on disk.
            tracked = as_utf8(repository.run("ls-files", "-zt", "--full-name", "--", ":/")).split("\0")
    except Refusal:
        return {}
    left_out = {entry.removeprefix("S ") for entry in tracked if entry.startswith("S ")}
    lost: dict[Artifact, list[str]] = {}
    for (pack, path), kind in zip(absent, kinds.splitlines(), strict=True):
        if kind == b"blob" and path not in left_out:
            lost.setdefault(pack, []).append(path)
    return lost


def _place(sources: Sources, path: str) -> Path:
    return sources.top / os.fsdecode(path.encode())
