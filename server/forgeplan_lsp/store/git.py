"""A workspace as it was at a git ref, read from git's objects: the working tree is left alone."""

import subprocess
from io import BytesIO
from os import fsdecode

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.reading import parse_file, role_of
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.text import quote
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.store.project import Project


def workspace_at(project: Project, ref: str) -> Workspace:
    def git(*arguments: str, feed: bytes = b"") -> bytes:
        try:
            command = ["git", "-C", str(project.root), *arguments]
            return subprocess.run(command, input=feed, capture_output=True, check=True).stdout
        except OSError as error:
            raise Refusal(f"git cannot be run: {error.strerror}.", "Install git, or drop --since.") from None
        except subprocess.CalledProcessError as error:
            detail = fsdecode(error.stderr).strip().removeprefix("fatal: ") or "no such commit"
            advice = "Name a branch, tag or commit. In a shallow clone, fetch it first."
            raise Refusal(f"Cannot read the git ref {quote(ref)}: {detail}.", advice) from None

    commit = git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}").decode().strip()
    now = project.workspace
    then = Workspace(now.now, now.preset)
    # State is usually git-ignored, and a link's target is not in the tree: both are taken as they are today.
    as_today = [path for path in now.files if role_of(path) == "state"]
    blobs = {}
    for entry in filter(None, git("ls-tree", "-r", "-l", "-z", commit, ".").split(b"\0")):
        details, _, name = entry.partition(b"\t")
        (mode, kind, blob, size), path = details.split(), fsdecode(name)
        if kind != b"blob" or not role_of(path):
            continue
        if mode == b"120000":
            as_today.append(path)
        elif int(size) > limits.FILE_BYTES:
            then.put(path, parse_file(path, bytes(limits.FILE_BYTES + 1)))
        else:
            blobs[path] = blob
    for path in as_today:
        then.put(path, now.files.get(path))
    contents = BytesIO(git("cat-file", "--batch", feed=b"".join(blob + b"\n" for blob in blobs.values())))
    for path in blobs:
        raw = contents.read(int(contents.readline().split()[-1]) + 1)[:-1]
        today = now.files.get(path)
        then.put(path, today if today and today.raw == raw else parse_file(path, raw, now.preset))
    return then
