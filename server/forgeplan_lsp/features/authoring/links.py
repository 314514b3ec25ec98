"""Plans adding or removing a link."""

from collections.abc import Iterator

from forgeplan_lsp.engine.formatting import exact, listing, quote
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.score.graph import Edge, find_cycle
from forgeplan_lsp.engine.score.trust import rests_on
from forgeplan_lsp.engine.syntax.artifact import Artifact, Link
from forgeplan_lsp.engine.syntax.change import Change
from forgeplan_lsp.engine.syntax.frontmatter_edits import (
    NewLink,
    plan_add_links,
    plan_change_relation,
    plan_remove_links,
)
from forgeplan_lsp.engine.vocabulary import DEPENDENCY_PENALTIES, name_key
from forgeplan_lsp.engine.workspace import Workspace

_CYCLE_SHOWN = 8


def target_name(workspace: Workspace, target: Artifact, *, must_be_unique: bool = True) -> str:
    """Returns the id or slug to write in a link to `target`."""
    for name in (target.handle, target.slug):
        if workspace.graph.resolve(name) == [target]:
            return name
    if not must_be_unique:
        return target.handle
    holders = listing(holder.path for holder in workspace.graph.resolve(target.handle))
    raise Refusal(f"{target.handle} is used by more than one file: {holders}.", "Rename one of them first.")


def find_links_to(source: Artifact, target: Artifact) -> list[Link]:
    return [link for link in source.links if link.key in target.names]


def plan_link(workspace: Workspace, source: Artifact, target: Artifact, relation: str) -> Proposal:
    if source.path == target.path:
        raise Refusal(f"{source.id} cannot link to itself.", "Choose another artifact as the target.")
    if any(link.relation == relation for link in find_links_to(source, target)):
        return Proposal(source.id, Change(), f"{source.id} already links to {target.id} ({relation}).")
    change = plan_add_links(source, [NewLink(target_name(workspace, target), relation)])
    warnings = (
        *list_link_warnings(source, target, relation),
        *_cycle_warning(workspace, source, target, relation),
    )
    return Proposal(source.id, change, f"Linked {source.id} to {target.id} ({relation}).", warnings)


def plan_relink(workspace: Workspace, source: Artifact, target: Artifact, relation: str) -> Proposal:
    """Like `linking`, but replaces the dependency links to the target or, if it has none, the others."""
    existing = find_links_to(source, target)
    dependencies = [link for link in existing if link.relation in DEPENDENCY_PENALTIES]
    replaced = [link for link in dependencies or existing if link.relation != relation]
    if not replaced:
        return plan_link(workspace, source, target, relation)
    if any(link.relation == relation for link in existing):
        change = plan_remove_links(source, replaced)
    else:
        change = plan_change_relation(source, replaced, relation)
    warnings = list(list_link_warnings(source, target, relation))
    if not dependencies:
        warnings += _cycle_warning(workspace, source, target, relation)
    link = f"the {replaced[0].relation} link from {source.id} to {target.id} into {relation}"
    return Proposal(
        source.id, change, f"Changed {link}.", tuple(warnings), verb="Change", title=f"Change {link}"
    )


def plan_unlink(workspace: Workspace, source: Artifact, name: str, relation: str | None) -> Proposal:
    """`name` may match no artifact, so that a broken link can be removed."""
    targets = workspace.graph.resolve(name)
    keys = {name_key(name), *(key for target in targets for key in target.names)}
    links = [link for link in source.links if link.key in keys and relation in (None, link.relation)]
    if links:
        outcome = f"Unlinked {source.id} from {links[0].target}."
        return Proposal(source.id, plan_remove_links(source, links), outcome)
    error = f"{source.id} has no {f'{relation} ' if relation else ''}link to {quote(name)}."
    if reverse := next((target for target in targets if find_links_to(target, source)), None):
        raise Refusal(error, f"The link is in {reverse.id}. To remove it, swap the two ids.")
    written = listing((f"{link.relation} {link.target}" for link in source.links), 12)
    raise Refusal(error, f"Its links are: {written}." if written else "It has no links.")


def list_link_warnings(source: Artifact, target: Artifact, relation: str) -> Iterator[str]:
    if target.retired:
        yield f"{target.id} is {target.status}, so this link does not affect the score."
    if source.is_evidence and target.is_evidence:
        yield "Linked evidence packs are scored by each other, not by their results. Cite it in the body."
    elif target.is_evidence and (cost := DEPENDENCY_PENALTIES.get(relation)):
        yield (
            f"A link in this direction subtracts {exact(cost)} from the score of an active pack. "
            f"To avoid that, link from {target.id} to {source.id} with 'informs'."
        )


def _cycle_warning(workspace: Workspace, source: Artifact, target: Artifact, relation: str) -> Iterator[str]:
    """Includes drafts, because they become part of the cycle when they are activated."""
    graph = workspace.graph

    def find_dependencies(path: str) -> list[str]:
        edges = [Edge(target.path, relation)] if path == source.path else graph.outgoing(path)
        return [edge.other for edge in edges if rests_on(graph[path], edge.relation, graph[edge.other])]

    names = [graph[path].id for path in find_cycle(source.path, find_dependencies)]
    if not names:
        return
    if len(names) > 2 * _CYCLE_SHOWN:
        names[_CYCLE_SHOWN:-2] = ["…"]
    yield f"This creates a dependency cycle: {' → '.join(names)}."
