"""The commit trailer that accepts what the gate would block."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import name_key

TRAILER = "Forgeplan-Accept"
# Anywhere in a message, since a squash puts trailers in the middle. An indented line continues one.
_TRAILER = re.compile(
    rf"^[ \t]*+{TRAILER}:[ \t]*+(?P<name>\S++)(?P<reason>.*+(?:\n[ \t]++(?![\w-]++:)\S.*+)*+)",
    re.IGNORECASE | re.MULTILINE,
)


class Waiver(NamedTuple):
    name: str  # an id, a slug or a path
    reason: str

    def names(self, file: File | None) -> bool:
        if isinstance(file, Artifact) and name_key(self.name) in file.names:
            return True
        path = "/" + self.name.replace("\\", "/")
        return file is not None and (path.endswith(f"/{file.path}") or file.path.endswith(path))


def waivers_in(messages: Iterable[str]) -> list[Waiver]:
    """One with no reason waives nothing."""
    found = (
        Waiver(it["name"].strip("`,:"), " ".join(it["reason"].split()).lstrip("-–—: "))
        for message in messages
        for it in _TRAILER.finditer(message)
    )
    return [waiver for waiver in found if waiver.reason]
