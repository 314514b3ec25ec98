"""Says whether evidence is checked by a machine or only stated by its author."""

from typing import NamedTuple

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.rules.facts import find_failed_evidence
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.verification.declared import only_say_files_exist
from forgeplan_lsp.engine.verification.failures import open_failure
from forgeplan_lsp.engine.workspace import Workspace


class Basis(NamedTuple):
    label: str
    sentence: str


def classify_basis(workspace: Workspace, pack: Artifact) -> Basis:
    checked_at = pack.declared.checked_at
    if failure := open_failure(pack, workspace.now):
        return Basis(f"failed {failure.day}", f"Failed evidence: its checks failed on {failure.day}.")
    if workspace.is_checked(pack):
        return Basis(f"checked {checked_at}", f"Checked evidence: it last passed on {checked_at}.")
    if pack.declared.has_recorded_pass:
        kind = "Expired" if pack.expired(workspace.now) else "Stated"
        return Basis(f"last passed {checked_at}", f"{kind} evidence: it last passed on {checked_at}.")
    if any(check.file for check in pack.checks) and only_say_files_exist(pack.checks):
        return Basis("stated", "Stated evidence: its checks only say that files exist.")
    if pack.checks:
        return Basis("no recorded pass", f"It has {plural(len(pack.checks), 'check')}, but no recorded pass.")
    return Basis("stated", "Stated evidence: it has no checks.")


def count_bases(workspace: Workspace, artifact: Artifact) -> str:
    """Counts an artifact's packs, as in "1 of 2 packs checked, on 2026-04-13". Empty if it has none."""
    packs = [workspace.graph[path] for path in workspace.scorer.own(artifact.path).evidence]
    if failed := len(find_failed_evidence(workspace, artifact)):
        return f"{failed} of {plural(len(packs), 'pack')} failed"
    dates = sorted(str(pack.declared.checked_at) for pack in packs if workspace.is_checked(pack))
    if not dates:
        return f"{plural(len(packs), 'pack')}, not checked" if packs else ""
    when = f"on {dates[0]}" if dates[0] == dates[-1] else f"the oldest on {dates[0]}"
    return f"{len(dates)} of {plural(len(packs), 'pack')} checked, {when}"
