"""A branch is checked with the policies and silencing of its base, so it cannot disable a check."""

from dataclasses import replace

from forgeplan_lsp.engine.syntax.records import File
from forgeplan_lsp.engine.vocabulary import CONFIG_PATH
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.gate.comparison import Comparison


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
    earlier[CONFIG_PATH], uncommented = base, File("", b"", ())
    gated.comments_from = {path: earlier.get(path, uncommented) for path in gated.files}
    return gated
