"""One walk of the history finds the same commits as git's own `start..HEAD`."""

import random

import pytest

from forgeplan_lsp.store.git.code_changes import list_commits_since
from forgeplan_lsp.store.git.repository import repository_of
from tests.histories import git


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_git_on_merges_and_unrelated_roots(tmp_path, seed):
    chance, commits = random.Random(seed), []
    git(tmp_path, "init", "-b", "main")
    tree = git(tmp_path, "write-tree")
    for number in range(20):
        recent = commits[-4:]
        parents = chance.sample(recent, min(len(recent), chance.choice([0, 1, 1, 1, 1, 2, 2, 3])))
        options = [f"-p{parent}" for parent in (parents if number < 19 else recent)]
        commits.append(git(tmp_path, "commit-tree", *options, "-m", str(number), tree, date="2026-01-01"))
    git(tmp_path, "update-ref", "HEAD", commits[-1])
    reachable = git(tmp_path, "rev-list", "HEAD").split()

    for count in (1, 2, 4):
        starts = set(chance.sample(reachable, count))
        found = list_commits_since(repository_of(tmp_path), starts)
        assert {start: sorted(commit.id for commit in later) for start, later in found.items()} == {
            start: sorted(git(tmp_path, "rev-list", "--no-merges", f"{start}..HEAD").split())
            for start in starts
        }
