"""A check that covers a requirement that does not exist."""

from collections.abc import Iterable

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.requirements.covers import find_cover_problems
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import Problem


def _detect(context: Context, pack: Artifact) -> Iterable[Problem]:
    return () if pack.retired else find_cover_problems(context.workspace.graph, pack)


FAMILY = Family((), Artifact, _detect)  # its code, invalid-check, belongs to the frontmatter's family
