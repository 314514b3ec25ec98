"""Which diagnostics `lint` was asked for, by path and by code."""

import os
from fnmatch import filter as matching
from pathlib import Path

from forgeplan_lsp.engine.refusal import Refusal, UsageError
from forgeplan_lsp.engine.silencing import EVERY_VERDICT, list_known_codes
from forgeplan_lsp.engine.vocabulary import describe_unknown_name
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.registry import CODES
from forgeplan_lsp.features.gate.entries import Entry
from forgeplan_lsp.store.disk.snapshot import Snapshot


class Selection:
    def __init__(
        self,
        snapshot: Snapshot,
        base: Workspace | None,
        paths: list[str],
        select: list[str],
        ignore: list[str],
    ) -> None:
        self._workspaces = [snapshot.workspace, *filter(None, [base])]
        self._prefixes = tuple(self._prefix(snapshot.root, Path(path)) for path in paths) or ("",)
        self._selected, self._ignored = self._codes(select), self._codes(ignore)

    def selects(self, entry: Entry) -> bool:
        return self._has_code(entry) and self._has_path(entry)

    def covers(self, path: str) -> bool:
        return f"{path}/".startswith(self._prefixes)

    def _has_code(self, entry: Entry) -> bool:
        code = entry.problem.code.lower()
        return code not in self._ignored and (not self._selected or code in self._selected)

    def _has_path(self, entry: Entry) -> bool:
        causes = entry.finding.causes if entry.finding else ()
        return any(self.covers(file.path) for file in (entry.file, *(cause.file for cause in causes)))

    def _prefix(self, root: Path, path: Path) -> str:
        absolute = Path(os.path.abspath(path))
        spellings = ((absolute, root), (absolute.resolve(), root.resolve()))
        for place, folder in spellings:
            if folder.is_relative_to(place):
                return ""
            if place.is_relative_to(folder):
                inside = place.relative_to(folder).as_posix()
                if place.exists() or any(inside in workspace.files for workspace in self._workspaces):
                    return f"{inside}/"
        why = f"is outside {root}" if absolute.exists() else "does not exist"
        raise Refusal(f"{path} {why}.", "Pass paths in the workspace, relative to the current folder.")

    def _codes(self, lists: list[str]) -> set[str]:
        configs = [workspace.config for workspace in self._workspaces]
        known = {code.lower() for config in configs for code in list_known_codes(config, CODES)}
        codes = set()
        for name in filter(None, (name.strip().lower() for names in lists for name in names.split(","))):
            found = [name] if name in known else matching(known, name)
            # An invalid config has no known rule names. Report the config error instead.
            if not found and not self._workspaces[0].config_error:
                raise UsageError(
                    describe_unknown_name("diagnostic code", name, known),
                    "Use `--statistics` to list the codes.",
                )
            codes.update(found or [name])
        if EVERY_VERDICT in codes:
            codes.update(rule.name.lower() for config in configs for rule in config.rules)
        return codes
