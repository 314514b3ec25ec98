"""The gate rule id-collision: two branches each add an artifact with the same id."""

from collections.abc import Iterator

from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.diagnostics.gate_codes import ID_COLLISION
from forgeplan_lsp.features.gate.compare.comparison import Comparison
from forgeplan_lsp.features.gate.findings import Finding


def find_id_collisions(comparison: Comparison, ref: str, tip: Workspace) -> Iterator[Finding]:
    """Yields a finding for each new id that `tip`, the workspace at `ref`, also uses."""
    for artifact in comparison.after.artifacts():
        earlier = comparison.sides.earlier_of.get(artifact)
        if artifact.key or (earlier and earlier.names[0] == artifact.names[0]):
            continue
        for other in tip.graph.resolve(artifact.id):
            old = comparison.before.graph.artifacts.get(other.path)
            later = comparison.sides.later_of.get(old) if old else other
            keeps_the_id = later is not None and later.names[0] == artifact.names[0]
            if keeps_the_id and other.text.value != artifact.text.value:
                message = f"This branch and {ref} each add {artifact.id}. On {ref}, it is {other.path}."
                if old:
                    message = f"This branch adds {artifact.id}, but {ref} uses that id for {other.path}."
                advice = "Use `rename` to give this artifact an unused number."
                yield Finding(ID_COLLISION, artifact, artifact.id_span, message, objection=advice)
