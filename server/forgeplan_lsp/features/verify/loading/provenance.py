"""Compares the provenance fields of evidence packs with the history."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from forgeplan_lsp.engine.formatting import listing, printable, quote
from forgeplan_lsp.engine.regex import regex
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.features.verify.provenance import (
    compare_with_diff,
    find_missing_fields,
    read_provenance_check,
)
from forgeplan_lsp.features.verify.results import CheckResult
from forgeplan_lsp.store.git.repository import GitError, Repository, as_utf8, repository_of
from forgeplan_lsp.store.programs import UntrustedError

# The value comes from a file, so it must not be an option, a search or a path.
_REVISION = regex(r"\w[\w./~^-]{0,254}", re.ASCII)


def verify_provenance(top: Path, packs: Iterable[Artifact]) -> dict[Artifact, CheckResult]:
    """Returns a result for each pack that has provenance fields. Without any, it does not start git."""
    repository = cache(lambda: repository_of(top))
    results = {}
    for pack in packs:
        check = read_provenance_check(pack)
        if check is None or check.change is None:
            continue
        if missing := find_missing_fields(check.change):
            results[pack] = CheckResult(check, "fail", f"The pack does not give {listing(missing)}.")
            continue
        try:
            files = _changed_files(repository(), check.change.base_sha, check.change.result_sha)
            results[pack] = compare_with_diff(check, check.change, files)
        except UntrustedError:
            results[pack] = CheckResult(check, "unknown", "git is not run in Restricted Mode.")
        except (GitError, OSError) as error:
            detail = f"git cannot compare the commits: {printable(str(error))}."
            results[pack] = CheckResult(check, "unknown", detail)
    return results


def _changed_files(repository: Repository, base: str, result: str) -> list[str]:
    first, last = _commit(repository, base), _commit(repository, result)
    try:
        ancestor = repository.line("merge-base", first, last)
    except GitError:
        raise GitError("they have no common ancestor in this clone") from None
    listed = repository.run("diff-tree", "-r", "--name-only", "--no-renames", "-z", ancestor, last, "--")
    return as_utf8(listed).split("\0")[:-1]


def _commit(repository: Repository, revision: str) -> str:
    try:
        commit = repository.commit(revision) if _REVISION.fullmatch(revision) else None
    except GitError:
        commit = None
    if commit is None:
        raise GitError(f"{quote(revision)} is not a commit in this clone")
    return commit
