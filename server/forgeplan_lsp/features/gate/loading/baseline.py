"""Reads what a branch is compared with: its merge base, and the waivers since then."""

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import quote
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.text import Text
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.baseline import Baseline, MergeBase
from forgeplan_lsp.features.gate.loading.branch_history import read_commit_order, read_waivers
from forgeplan_lsp.store.git.checkout import SHALLOW_ADVICE, require_whole_checkout
from forgeplan_lsp.store.git.committed_workspace import WorkingCopy, drop_own_files, read_workspace_at
from forgeplan_lsp.store.git.repository import GitError, Repository, repository_around

_USUAL_TARGETS = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


def find_merge_base(copy: WorkingCopy, ref: str | None) -> MergeBase:
    """Finds the merge base with `ref`. The default is the repository's main branch."""
    with repository_around(copy.root) as repository:
        ref = _usual_target(repository) if ref is None else ref
        tip = require_commit(repository, ref)
        if tip is None:
            return MergeBase(ref, None, None)
        base = repository.merge_base(tip)
        if base is None:
            advice = SHALLOW_ADVICE if repository.is_shallow else "Pass the branch that you started from."
            raise Refusal(f"HEAD and {quote(ref)} have no common ancestor.", advice)
        return MergeBase(ref, tip, base)


def read_baseline(copy: WorkingCopy, merge_base: MergeBase) -> Baseline:
    with repository_around(copy.root) as repository:
        require_whole_checkout(repository, copy.root)
        tip = (
            None if merge_base.tip == merge_base.base else read_workspace_at(copy, repository, merge_base.tip)
        )
        if tip is not None and merge_base.base:
            drop_own_files(tip, repository, merge_base.base)
        base = read_workspace_at(copy, repository, merge_base.base)
        if merge_base.base:
            base.source_digests = _source_digests(repository, merge_base.base, base)
        order = read_commit_order(copy, repository, merge_base.base, base) if merge_base.base else {}
        return Baseline(merge_base, base, tip, tuple(read_waivers(copy, repository, merge_base)), order)


def _source_digests(repository: Repository, commit: str, workspace: Workspace) -> dict[str, str]:
    """With these, a source that had changed before the commit is not a new problem."""
    paths = {artifact.imported_from for artifact in workspace.artifacts() if artifact.imported_from}
    entries = repository.entries(commit, recursive=True) if paths else {}
    sources = {path: entry for path, entry in entries.items() if path in paths and entry.kind == "file"}
    contents = repository.contents(sources.values(), limits.FILE_BYTES) if sources else []
    return {
        path: Text(raw.decode(errors="replace")).digest for path, raw in zip(sources, contents, strict=True)
    }


def _usual_target(repository: Repository) -> str:
    found = next(filter(repository.has, _USUAL_TARGETS), None)
    if found == "origin/HEAD":
        return repository.line("rev-parse", "--abbrev-ref", found)
    return found or "HEAD"


def require_commit(repository: Repository, ref: str) -> str | None:
    try:
        return repository.commit(ref)
    except GitError as error:
        advice = "Pass a branch, tag or commit. If it is only on the remote, run `git fetch` first."
        raise Refusal(
            f"Cannot read the git ref {quote(ref)}: {str(error) or 'no such commit'}.",
            f"{advice} {SHALLOW_ADVICE}" if repository.is_shallow else advice,
        ) from None
