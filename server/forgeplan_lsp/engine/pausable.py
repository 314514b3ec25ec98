"""Pausable jobs. A job is a generator that yields wherever the server may stop to handle a request."""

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


def map_pausably(compute: Callable[[Item], Result], items: Iterable[Item]) -> Job[list[Result]]:
    results = []
    for item in items:
        results.append(compute(item))
        yield
    return results
