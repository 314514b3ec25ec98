"""Regular expressions that are compiled when they are first used. A command uses few of them."""

import re
from typing import Any, AnyStr, Generic, cast


class _LazyPattern(Generic[AnyStr]):
    def __init__(self, pattern: AnyStr, flags: int) -> None:
        self.pattern: AnyStr = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)  # later calls do not come here
        return method


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use this instead of `re.compile` at the top level of a module."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))
