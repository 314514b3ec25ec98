"""Imported records whose source has changed since the import."""

from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem
from forgeplan_lsp.engine.syntax.text import Edit

_CODE = Code("import-source-changed", "warning", "The source of an imported record changed after the import")


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    current = context.workspace.source_digests.get(artifact.imported_from)
    if current is None:
        return
    recorded = artifact.frontmatter().get("imported_digest")
    if recorded.scalar and recorded.scalar != current:
        message = (
            f"{printable(artifact.imported_from)} changed after it was imported as {artifact.id}. "
            f"Copy the change here. Then delete that file, or set imported_digest to {current}."
        )
        fix = Fix("Mark the source's change as copied", plan_edit(artifact, Edit(recorded.span, current)))
        yield Problem(_CODE.name, message, recorded.span, fixes=(fix,))


FAMILY = Family((_CODE,), Artifact, _detect, is_file_problem=False)
