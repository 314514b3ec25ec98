"""Commands that let the user choose an action, and the fallback for editors that cannot ask."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from pygls.exceptions import JsonRpcException

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.records import File, Problem
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.offers import RENUMBER, Offers
from forgeplan_lsp.features.advice.steps import StepFacts, StepKind
from forgeplan_lsp.features.authoring.commands.rename import RenameParameters, propose_rename
from forgeplan_lsp.features.consequences import foresee_consequences
from forgeplan_lsp.features.light_bulb.actions import MENUS, LightBulb, offers_checks
from forgeplan_lsp.features.verify.loading.cited_files import find_cited_paths, find_existing_citations
from forgeplan_lsp.lsp.convert import call_of
from forgeplan_lsp.lsp.open_workspace import OpenWorkspace
from forgeplan_lsp.lsp.requests import Request
from forgeplan_lsp.operations.edit_flow import make_plan
from forgeplan_lsp.operations.json_parameters import read_parameters
from forgeplan_lsp.operations.markup import Action, Call
from forgeplan_lsp.operations.parameters import Parameters, find, one_of, require_rules
from forgeplan_lsp.store.disk.snapshot import Snapshot
from forgeplan_lsp.store.git.used_names import list_used_names


class _Question(NamedTuple):
    text: str
    actions: list[Action]


class _Menu(Parameters):
    menu: str
    span: list[int]

    def __post_init__(self) -> None:
        if len(self.span) != 2:
            raise Refusal("The parameter span must have two offsets.", "Open the light bulb again.")


class _Step(Parameters):
    kind: StepKind
    path: str
    by: str = ""
    unlink: str = ""
    link: str = ""
    relation: str = ""
    to: str = ""


async def build_light_bulb(
    opened: OpenWorkspace, workspace: Workspace, file: File, span: Span, problems: list[Problem]
) -> LightBulb:
    """Starts git only if an action needs a new id, or the files that a pack cites."""
    needs_id = not file.text.value.strip() or any(problem.code == "duplicate-id" for problem in problems)
    names = await asyncio.to_thread(list_used_names, opened.project.root) if needs_id else set()
    cited = []
    if offers_checks(file, span) and find_cited_paths(file):
        cited = await asyncio.to_thread(find_existing_citations, opened.project.snapshot().sources, file)
    return LightBulb(workspace, file, span, problems, names, cited)


async def list_actions_without_questions(snapshot: Snapshot, bulb: LightBulb) -> list[Action]:
    """Returns each choice as a separate action, with its effect in the title."""
    actions = []
    for action in bulb.flattened():
        if action.call is None or action.call.command != RENUMBER:
            actions.append(action)
            continue
        with suppress(Refusal):
            arguments = read_parameters(RenameParameters, action.call.argument)
            plan = await asyncio.to_thread(
                make_plan, partial(propose_rename, params=arguments), snapshot, foresee_consequences
            )
            effect = f". {plan.effect_sentence}" if plan.effect.moves else ""
            actions.append(action._replace(title=action.title.removesuffix("…") + effect))
    return actions


async def choose_from_menu(request: Request) -> Call | None:
    arguments, opened = read_parameters(_Menu, request.given), request.opened
    name = one_of("menu", arguments.menu, MENUS)

    async def question() -> _Question:
        file = opened.project.shown(request.path)
        if file is None:
            raise Refusal("That file no longer exists.", "Open the light bulb again.")
        problems = request.session.publisher.problems(opened, file)
        span = Span(*(min(max(offset, 0), len(file.text.value)) for offset in arguments.span))
        bulb = await build_light_bulb(opened, opened.project.snapshot().workspace, file, span, problems)
        return _Question(f"{MENUS[name]}…", bulb.menu(name))

    return await _picked(request, await question(), question)


async def choose_for_step(request: Request) -> Call | None:
    facts_given = {key: value for key, value in request.given.items() if key in _Step.declared()}
    step = read_parameters(_Step, facts_given)

    async def question() -> _Question:
        require_rules(request.workspace)
        target, facts = find(request.workspace, step.path), cast(StepFacts, vars(step))
        ways = list(Offers(request.workspace).for_step(step.kind, target, facts))
        return _Question(f"The next step for {target.id}", ways)

    first = await question()
    if len(first.actions) == 1:
        return first.actions[0].call
    return await _picked(request, first, question)


async def _picked(
    request: Request, asked: _Question, ask_again: Callable[[], Awaitable[_Question]]
) -> Call | None:
    """Asks the user to choose. Asks again if the workspace changes and that choice is no longer offered."""
    preface = ""
    while asked.actions:
        titles = [action.title for action in asked.actions]
        try:
            index = await request.session.client.pick(preface + asked.text, titles)
        except JsonRpcException:
            advice = "Choose from the code actions on the artifact's title, or use the command line."
            raise Refusal("This editor cannot show a list of choices.", advice) from None
        if index is None:
            return None
        await request.session.disk.sweep(request.opened)
        current = await ask_again()
        for action in current.actions:
            if (action.title, action.call) == (titles[index], asked.actions[index].call):
                return call_of(action)
        asked, preface = current, "The workspace has changed. "
    raise Refusal(f"{asked.text} There is nothing to choose from.", "The workspace may have changed.")
