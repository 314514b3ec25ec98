"""The real workspace, its decisions, and the places in them where a cursor can be."""

import os
import random
import re
import shutil
from collections import Counter
from pathlib import Path

from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.vocabulary import STANDARD_ID
from tests.support import CORPUS
from tests.workspaces import from_disk

# Each pattern ends where the cursor is.
HEADER_PLACES = {
    "id": r"^id: .",
    "status": r"^status: .",
    "title": r"^title: .",
    "link target": r"^[ -]+target: ..",
    "relation": r"^[ -]+relation: .",
    "another key": r"^(?!id:|status:|title:|links:)\w+: .",
}


def copy_real_workspace(destination):
    """Copies the clone that BENCH_REPOSITORY names, or else the corpus. None if there is neither."""
    source = Path(os.environ.get("BENCH_REPOSITORY", CORPUS / "forgeplan"))
    if "BENCH_REPOSITORY" in os.environ or source.is_dir():
        return shutil.copytree(source, destination, symlinks=True)
    return None


def list_decisions(folder):
    """Every decision with an id of its own: the most cited, then the others in a seeded order."""
    workspace = from_disk(folder)
    artifacts = sorted(workspace.artifacts(), key=lambda artifact: artifact.path)
    citing_files = Counter(
        name for it in artifacts for name in {found[0] for found in STANDARD_ID.finditer(it.raw.decode())}
    )
    decisions = [
        it
        for it in artifacts
        if it.needs_evidence and not it.is_evidence and len(workspace.graph.resolve(it.id)) == 1
    ]
    most_cited = max(decisions, key=lambda decision: citing_files[decision.id])
    decisions.remove(most_cited)
    random.Random(0).shuffle(decisions)
    return [most_cited, *decisions]


def find_places(decision):
    """The LSP position of the first place of each kind that the decision has."""
    text, body_start = decision.text.value, decision.body_start
    offsets = {
        kind: found.end()
        for kind, pattern in HEADER_PLACES.items()
        if (found := re.search(pattern, text[:body_start], re.MULTILINE))
    }
    if requirement := next(iter(find_requirements(decision).values()), None):
        offsets["requirement"] = requirement.span.start + 1
    if mention := STANDARD_ID.search(text, body_start):
        offsets["id in the body"] = mention.start() + 1
    return {kind: position_after(text[:offset]) for kind, offset in offsets.items()}


def position_after(text):
    last_line = text.rpartition("\n")[2]
    return {"line": text.count("\n"), "character": len(last_line.encode("utf-16-le")) // 2}
