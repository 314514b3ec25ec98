"""The user's settings, as sent by the editor."""

from dataclasses import dataclass
from typing import Any

from forgeplan_lsp.engine.severities import LEVELS
from forgeplan_lsp.features.verdict.diagnostic import DEFAULT_LEVELS, VerdictSettings


@dataclass(frozen=True)
class Settings(VerdictSettings):
    code_lenses: bool = True
    inlay_hints: bool = True
    in_code: bool = True


def read_settings(section: Any) -> Settings:
    """A missing or unknown value keeps its default."""

    def value(*keys: str) -> Any:
        found = section
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    levels = {bucket: value("verdicts", "severity", bucket.lower()) for bucket in DEFAULT_LEVELS}
    return Settings(
        whole_workspace=value("verdicts", "scope") == "workspace",
        levels=DEFAULT_LEVELS | {bucket: level for bucket, level in levels.items() if level in LEVELS},
        shown_in_hover=value("diagnosticsInHover") is True,
        code_lenses=value("codeLens", "enabled") is not False,
        inlay_hints=value("inlayHints", "enabled") is not False,
        in_code=value("code", "enabled") is not False,
    )
