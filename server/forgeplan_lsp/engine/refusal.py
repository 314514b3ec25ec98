"""The error that every front end reports in the same format."""

from typing import Literal

from typing_extensions import TypedDict


class Failure(TypedDict):
    ok: Literal[False]
    error: str
    _next_action: str


class Refusal(Exception):
    def __init__(self, error: str, next_action: str) -> None:
        super().__init__(error)
        self.next_action = next_action

    def as_json(self) -> Failure:
        return {"ok": False, "error": str(self), "_next_action": self.next_action}


class UsageError(Refusal):
    """The arguments are invalid in any workspace. The command line exits with status 2."""
