"""Links that are ignored, or that affect scores in an unexpected way."""

from collections.abc import Iterator

from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.formatting import clip, exact, listing, quote
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import plan_edit
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, plan_add_links, plan_remove_links
from forgeplan_lsp.engine.syntax.records import Code, Fix, Problem, Related
from forgeplan_lsp.engine.syntax.text import Edit
from forgeplan_lsp.engine.syntax.yaml_tree import quote_double
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.links import find_links_to

_CODES = (
    Code("broken-link", "warning", "The link's target does not exist or cannot be read"),
    Code("ambiguous-link", "warning", "Several artifacts have the id of the link's target"),
    Code("self-link", "warning", "An artifact links to itself"),
    Code("repeated-link", "warning", "A link duplicates an earlier link"),
    Code("supersedes-unretired", "warning", "Neither artifact of a `supersedes` link is retired"),
    Code("rests-on-retired", "information", "An artifact depends on a retired artifact"),
    Code("reverse-evidence-link", "hint", "A link from an artifact to its evidence lowers R_eff by 0.1"),
    Code("evidence-relation", "information", "Forgeplan scores this evidence link differently"),
    Code("dependency-cycle", "information", "Artifacts depend on each other in a cycle"),
)
_CHOICES_SHOWN = 8


def _detect(context: Context, artifact: Artifact) -> Iterator[Problem]:
    workspace = context.workspace
    for link, outcome, targets in workspace.graph.judged_links(artifact):
        name = quote(link.target)
        if outcome == "broken":
            message = f"No readable artifact has the id or slug {name}, so this link is ignored."
            yield Problem("broken-link", message, link.span)
        elif outcome == "ambiguous":
            yield _ambiguous(artifact, link, targets)
        elif outcome == "self":
            yield Problem("self-link", "An artifact cannot link to itself. Remove this link.", link.span)
        elif outcome == "repeated":
            message = f"This duplicates an earlier '{link.relation}' link to {name}. Remove it."
            yield Problem("repeated-link", message, link.span)
        elif outcome == "counts" and not artifact.retired:
            yield from _retirement(workspace, artifact, link, targets[0])
            yield from _direction(artifact, link, targets[0])
            yield from _relation(workspace, artifact, link, targets[0])
    yield from _cycle(workspace, artifact)


def _fixes(workspace: Workspace, artifact: Artifact, problem: Problem) -> list[Fix]:
    link = next((link for link in artifact.links if link.span == problem.span), None)
    if link is None:  # the problem comes from a rule or policy that has the name of a link code
        return []
    if problem.code == "reverse-evidence-link":
        return [_reversing(artifact, link, workspace.graph.resolve(link.key)[0])]
    return _nearest_targets(workspace, artifact, link) if problem.code == "broken-link" else []


def _direction(artifact: Artifact, link: Link, target: Artifact) -> Iterator[Problem]:
    is_current_pack = target.is_evidence and not target.retired
    if is_current_pack and not artifact.is_evidence and (cost := DEPENDENCY_PENALTIES.get(link.relation)):
        message = (
            f"Link from the evidence ({target.id}) to the artifact ({artifact.id}) instead. "
            f"A link in this direction can lower R_eff by {exact(cost)} when {target.id} is active."
        )
        yield Problem("reverse-evidence-link", message, link.span)


def _relation(workspace: Workspace, artifact: Artifact, link: Link, target: Artifact) -> Iterator[Problem]:
    pack, subject = (artifact, target) if artifact.is_evidence else (target, artifact)
    if not pack.is_evidence or subject.is_evidence or target.retired:
        return
    if link.relation == "contradicts" and read_evidence_fields(pack).verdict != "refutes":
        message = f"This 'contradicts' link means that {pack.id} refutes {subject.id}."
        if workspace.uses_binary:
            message += " The Forgeplan binary uses the pack's `verdict` instead, so its score may differ."
        yield Problem("evidence-relation", message, link.span)
    elif link.relation == "references" and target.path not in workspace.graph.evidence_relations(
        artifact.path
    ):
        binary = ", although the Forgeplan binary counts it" if workspace.uses_binary else ""
        message = (
            f"A 'references' link does not make {pack.id} evidence for {subject.id}{binary}. "
            "To use it as evidence, change the relation to 'informs'."
        )
        yield Problem("evidence-relation", message, link.span)


def _reversing(artifact: Artifact, link: Link, pack: Artifact) -> Fix:
    is_linked = any(existing.relation != "references" for existing in find_links_to(pack, artifact))
    new_links = [] if is_linked else [NewLink(artifact.handle, "informs")]
    change = plan_remove_links(artifact, [link]) | plan_add_links(pack, new_links)
    return Fix(f"Link from {pack.id} instead", change)


def _nearest_targets(workspace: Workspace, artifact: Artifact, link: Link) -> list[Fix]:
    graph = workspace.graph
    siblings = (other for other in artifact.links if other.relation == link.relation)
    taken = {artifact.handle, *(target.handle for other in siblings for target in graph.resolve(other.key))}
    close = (name for name in graph.nearest_ids(link.target, 12) if name not in taken)
    resolved = ((name, graph.resolve(name)[0]) for name in close)
    current = [(name, target) for name, target in resolved if not target.retired]
    return [_retargeting(artifact, link, name, _change_title(name, target)) for name, target in current[:3]]


def _change_title(name: str, target: Artifact) -> str:
    return f"Change to '{name}'" + (f" ({clip(target.title, 60)})" if target.title else "")


def _retargeting(artifact: Artifact, link: Link, name: str, title: str | None = None) -> Fix:
    written = name if name.replace("-", "").isalnum() else quote_double(name)
    return Fix(title or f"Change to '{name}'", plan_edit(artifact, Edit(link.span, written)))


def _ambiguous(artifact: Artifact, link: Link, targets: list[Artifact]) -> Problem:
    others = (target for target in targets if target.path != artifact.path and not target.retired)
    choices = [target for target in others if target.slug][:_CHOICES_SHOWN]
    message = (
        f"{len(targets)} artifacts have the id {quote(link.target)}, so this link is ignored. "
        f"Use one of their keys instead: {listing(target.slug or target.path for target in targets)}."
    )
    fixes = tuple(
        _retargeting(artifact, link, target.slug, f"Link to {quote(target.title)} by its key, {target.slug}")
        for target in choices
    )
    related = tuple(
        Related(target, target.id_span, clip(target.title or target.path))
        for target in targets[:_CHOICES_SHOWN]
    )
    return Problem("ambiguous-link", message, link.span, fixes, related)


def _retirement(workspace: Workspace, artifact: Artifact, link: Link, target: Artifact) -> Iterator[Problem]:
    if link.relation == "supersedes" and not target.retired:
        message = (
            f"Neither {artifact.id} nor {target.id} is retired, so both still affect scores. "
            "Set the status of the older artifact to superseded."
        )
        yield Problem("supersedes-unretired", message, link.span)
    elif target.retired and artifact.needs_evidence and rests_on(artifact, link.relation, target):
        successor = workspace.graph.successor(target)
        if successor and successor.path == artifact.path:
            return  # it is normal to build on the artifact that this one replaces
        message = f"{artifact.id} depends on {target.id}, which is {target.status}, so this link is ignored."
        if successor:
            message += f" Its successor is {successor.id}."
        fixes = (_retargeting(artifact, link, successor.handle),) if successor else ()
        yield Problem("rests-on-retired", message, link.span, fixes)


def _cycle(workspace: Workspace, artifact: Artifact) -> Iterator[Problem]:
    graph = workspace.graph
    steps = workspace.scorer.cycle_led_by(artifact.path)
    if not steps:
        return
    members = [graph[step.path] for step in steps]
    names = [artifact.id, *(member.id for member in members)]
    if len(names) > 2 * _CHOICES_SHOWN:
        names[_CHOICES_SHOWN:-2] = ["…"]
    message = (
        f"Dependency cycle: {' → '.join(names)}. "
        "These scores can depend on the order of the links. Remove one of the links."
    )
    related = tuple(
        Related(member, member.id_span, f"{member.id} is part of the cycle")
        for member in members[:-1][:_CHOICES_SHOWN]
    )
    for link in artifact.links:
        if link.relation == steps[0].relation and link.key in members[0].names:
            yield Problem("dependency-cycle", message, link.span, related=related)
            return


FAMILY = Family(_CODES, Artifact, _detect, costly_fixes=_fixes)
