"""Finds the key in a file that a missing key was meant to name."""

from collections.abc import Iterator

from forgeplan_lsp.features.verify.keys.values import Value

Path = tuple[str, ...]


def find_respelled_key(path: Path, root: Value) -> Path | None:
    """The same key in another case, or with slashes between its names."""
    wanted = _fold(".".join(path).removeprefix("/"))
    pending: list[tuple[Path, Value]] = [((), root)]
    while pending:
        for key, value in _list_children(*pending.pop()):
            spelling = _fold(".".join(key).removeprefix("/"))
            if spelling == wanted:
                return key
            if wanted.startswith(f"{spelling}."):
                pending.append((key, value))
    return None


def find_deeper_key(name: str, root: Value) -> Path | None:
    pending: list[tuple[Path, Value]] = [((), root)]
    while pending:
        for key, value in _list_children(*pending.pop()):
            if key[-1] == name:
                return key
            if isinstance(value.content, list | dict):
                pending.append((key, value))
    return None


def _fold(key: str) -> str:
    return key.replace("/", ".").casefold()


def _list_children(path: Path, parent: Value) -> Iterator[tuple[Path, Value]]:
    if isinstance(parent.content, dict):
        yield from (((*path, name), value) for name, value in parent.content.items())
    elif isinstance(parent.content, list):
        yield from (((*path, str(index)), value) for index, value in enumerate(parent.content))
