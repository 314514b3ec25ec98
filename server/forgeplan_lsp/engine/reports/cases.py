"""One test in a report."""

from typing import Literal, NamedTuple

Status = Literal["skipped", "passed", "flaky", "failed"]  # flaky: it passed on a retry
_BEST_FIRST: tuple[Status, ...] = ("skipped", "passed", "flaky", "failed")


class Case(NamedTuple):
    name: str
    classname: str
    suites: tuple[str, ...]  # the outermost first
    status: Status
    message: str = ""  # the first line of the failure
    scope: str = ""  # for an error outside any test: the file, class or package that it affects
    repeat: int = 0  # how many earlier tests in the suite have the same name

    @property
    def group(self) -> str:
        """The class name, or the suite's name if the report gives no class name."""
        return self.classname or (self.suites[-1] if self.suites else "")

    @property
    def id(self) -> str:
        """The name to show. As a pattern, it matches this test."""
        if self.scope and self.name in ("", self.scope):
            return self.name or f"{self.group}::"
        return f"{self.group}::{self.name}" if self.group not in ("", self.name) else self.name


def worst(*cases: Case) -> Case:
    return max(cases, key=lambda case: _BEST_FIRST.index(case.status))
