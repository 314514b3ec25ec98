"""Helpers that build real git histories."""

import os
import subprocess

from tests.support import require_tool
from tests.workspaces import write

_SETTINGS = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]


def git(folder, *arguments, date=None):
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{date}T12:00:00Z") if date else {}
    command = [require_tool("git"), *_SETTINGS, *arguments]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, env=os.environ | dates)
    return done.stdout.decode().strip()


def commit(folder, files=None, message="More", date=None):
    """Write the files and commit them. A text of None deletes the file. Return the commit id."""
    for path, text in (files or {}).items():
        if text is None:
            (folder / ".forgeplan" / path).unlink()
        else:
            write(folder, {path: text})
    git(folder, "add", "--all", ":/")
    git(folder, "commit", "--allow-empty", "-m", message, date=date)
    return git(folder, "rev-parse", "HEAD")


def branched(folder, files, date=None):
    """Commit the files on `main`, then create and switch to the branch `work`."""
    git(write(folder, files), "init", "-b", "main")
    commit(folder, date=date)
    git(folder, "switch", "-c", "work")
    return folder
