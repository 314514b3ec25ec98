"""Long work is a generator that yields wherever it may be paused, so that a server can answer in between."""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Generator[None, None, Result]


def finish(job: Job[Result]) -> Result:
    while True:
        try:
            next(job)
        except StopIteration as done:
            result: Result = done.value
            return result


def each(compute: Callable[[Item], Result], items: Iterable[Item]) -> Job[list[Result]]:
    results = []
    for item in items:
        results.append(compute(item))
        yield
    return results
