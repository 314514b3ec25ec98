"""A branch cannot disable a check: it is judged with the policies and silencing of its base.

The rule silencing-added reports each severity that it lowers.
"""

from collections.abc import Iterator
from dataclasses import replace

from forgeplan_lsp.engine.rules.config import Config
from forgeplan_lsp.engine.severities import LEVELS, Level, severity_rank
from forgeplan_lsp.engine.silencing import find_directives, read_levels
from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.gate_codes import SILENCING_ADDED
from forgeplan_lsp.features.diagnostics.registry import CODES
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.findings import Finding

_UNCOMMENTED = File("", b"", ())


def find_silencings_added(comparison: Comparison) -> Iterator[Finding]:
    before, config = comparison.before, comparison.after.config
    pairs = [
        (comparison.sides.earlier_of.get(artifact, _UNCOMMENTED), artifact)
        for artifact in comparison.after.artifacts()
    ]
    for earlier, later in [*pairs, (before.config, config)]:
        for code, level, span in find_directives(later) if earlier is not later else ():
            if level in LEVELS and _is_less_severe(before.config, read_levels(before, earlier), code, level):
                yield _finding(later, span, f"A comment now sets {code} to {level} in this file.")
    written = config.root.get("fpf")
    for code, level in config.fpf.diagnostics.items():
        if _is_less_severe(before.config, read_levels(before, _UNCOMMENTED), code, level):
            span = written.get("diagnostics").get(code).place
            yield _finding(config, span, f"The config now sets {code} to {level}.")
    policies = {policy.name: policy for policy in config.policies}
    for old in before.config.policies:
        new = policies.get(old.name)
        if new is None:
            yield _finding(config, written.get("policies").place, f"The policy {old.name} was removed.")
        elif severity_rank(new.severity) < severity_rank(old.severity):
            yield _finding(config, new.span, f"The config now sets {old.name} to {new.severity}.")
        elif new.condition != old.condition:
            yield _finding(config, new.span, f"The condition of the policy {old.name} changed.")


def _is_less_severe(config: Config, levels: dict[str, Level], code: str, level: Level) -> bool:
    usual: dict[str, Level] = {name: known.severity for name, known in CODES.items()}
    usual |= {policy.name.lower(): policy.severity for policy in config.policies}
    return severity_rank(level) < severity_rank((usual | levels).get(code.lower(), "warning"))


def _finding(file: File, span: Span, message: str) -> Finding:
    return Finding(SILENCING_ADDED, file, span, message)


def apply_base_rules(comparison: Comparison) -> Workspace:
    """Returns the branch's workspace with the policies and silencing of the base."""
    base, gated = comparison.before.config, comparison.after.fork()
    config = gated.config
    policies = () if gated.config_error else base.policies
    fpf = replace(config.fpf, diagnostics=base.fpf.diagnostics)
    if gated.config_error and gated.files[CONFIG_PATH] is not config:
        gated.config = replace(config, fpf=fpf)  # the file cannot be read at all
    else:
        gated.put(CONFIG_PATH, replace(config, fpf=fpf, policies=policies))
    earlier: dict[str, File] = {artifact.path: old for artifact, old in comparison.sides.earlier_of.items()}
    earlier[CONFIG_PATH] = base
    gated.comments_from = {path: earlier.get(path, _UNCOMMENTED) for path in gated.files}
    return gated
