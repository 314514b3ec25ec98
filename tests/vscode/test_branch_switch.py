"""Switching branches in a git worktree while an artifact is open."""

from playwright.sync_api import expect

from tests.histories import branched, commit
from tests.lint.test_since import git
from tests.workspaces import artifact, pack, write


def test_an_open_tab_follows_a_branch_switch(editor, tmp_path):
    clone, worktree = tmp_path / "clone", tmp_path / "worktree"
    branched(clone, artifact("PROB-001") | pack("EVID-001", "PROB-001"))
    git(clone, "worktree", "add", "-b", "refuted", str(worktree))
    write(worktree, pack("EVID-001", "PROB-001", verdict="refutes"))
    commit(worktree)
    with editor.window(worktree) as window:
        window.open("EVID-001")
        window.keep_tab()
        window.open("PROB-001")
        expect(window.status).to_contain_text("EXPLORE")
        git(worktree, "switch", "main")
        expect(window.status).to_contain_text("EXPLOIT")
        git(worktree, "switch", "refuted")
        expect(window.status).to_contain_text("EXPLORE")
