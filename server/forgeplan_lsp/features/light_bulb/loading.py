"""Reads what the code actions need from git and the disk."""

import asyncio
from contextlib import suppress
from functools import partial

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.advice.offers import RENUMBER
from forgeplan_lsp.features.authoring.commands.rename import RenameParameters, propose_rename
from forgeplan_lsp.features.authoring.new.pack_results import plan_add_file_checks
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.light_bulb.actions import LightBulb, find_lines, offers_checks
from forgeplan_lsp.features.light_bulb.memory import Findings, Memory
from forgeplan_lsp.features.verify.loading.cited_files import find_citations_on_disk, select_checkable
from forgeplan_lsp.operations.edit_flow import make_plan
from forgeplan_lsp.operations.json_parameters import read_parameters
from forgeplan_lsp.operations.markup import Action
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names


async def load_light_bulb(
    snapshot: Snapshot, file: File, span: Span, problems: list[Problem], memory: Memory
) -> LightBulb:
    """Starts git only if an action needs a new id, or the files that a pack cites."""
    lines = find_lines(file, span)
    needs_id = not file.text.value.strip() or any(
        problem.code == "duplicate-id" and problem.span.touches(lines) for problem in problems
    )
    names = await asyncio.to_thread(list_used_names, snapshot.root) if needs_id else set()
    findings = memory.recall(snapshot.workspace, file)
    checks = await _offer_checks(snapshot, file, findings) if offers_checks(file, span) else []
    return LightBulb(snapshot.workspace, file, span, problems, names, checks, findings)


async def _offer_checks(snapshot: Snapshot, pack: Artifact, findings: Findings) -> list[Action]:
    on_disk = tuple(find_citations_on_disk(snapshot.sources, pack))
    if on_disk and on_disk not in findings.check_actions:
        actions = []
        if cited := await asyncio.to_thread(select_checkable, snapshot.sources, on_disk):
            with suppress(Refusal):
                title = f"Add checks for {plural(len(cited), 'cited file')}"
                actions.append(Action(title, plan_add_file_checks(pack, cited)))
        findings.check_actions[on_disk] = actions
    return findings.check_actions.get(on_disk, [])


async def list_actions_without_questions(snapshot: Snapshot, bulb: LightBulb) -> list[Action]:
    """Returns each choice as a separate action, with its effect in the title."""
    actions = []
    for action in bulb.flattened():
        if action.call is None or action.call.command != RENUMBER:
            actions.append(action)
            continue
        with suppress(Refusal):
            arguments = read_parameters(RenameParameters, action.call.argument)
            effects, name = bulb.findings.renumbering_effects, action.call.argument["new_id"]
            if name not in effects:
                plan = await asyncio.to_thread(
                    make_plan, partial(propose_rename, params=arguments), snapshot, foresee_consequences
                )
                effects[name] = f". {plan.effect_sentence}" if plan.effect.moves else ""
            actions.append(action._replace(title=action.title.removesuffix("…") + effects[name]))
    return actions
