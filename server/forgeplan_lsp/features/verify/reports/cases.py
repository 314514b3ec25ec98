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
    fails_suite: bool = False  # an error that affects every test in `suites`, whatever its class
    folder: str = ""  # the folder of its report
    needs_folder: bool = False  # a report in another folder has a test with the same id

    @property
    def group(self) -> str:
        """The class name, or the suite's name if the report gives no class name."""
        return self.classname or (self.suites[-1] if self.suites else "")

    @property
    def id(self) -> str:
        """The name to show. As a pattern, it matches this test."""
        return f"{self.folder}/{self.id_in_report}" if self.needs_folder else self.id_in_report

    @property
    def id_in_report(self) -> str:
        if self.scope and self.name in ("", self.scope):
            return self.name or f"{self.group}::"
        return f"{self.group}::{self.name}" if self.group not in ("", self.name) else self.name


def pick_worst(*cases: Case) -> Case:
    return max(cases, key=lambda case: _BEST_FIRST.index(case.status))


def make_suite_error(suites: tuple[str, ...], message: str) -> Case:
    name = suites[-1] if suites else "(unnamed suite)"
    return Case(name, "", suites, "failed", message, scope=name, fails_suite=True)
