"""Commands that ask the user which command to run, and what replaces them where we cannot ask."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, cast

from pydantic import ConfigDict, Field
from pygls.exceptions import JsonRpcException

from forgeplan_lsp.advice.steps import StepFacts, StepKind
from forgeplan_lsp.disk.project import Project
from forgeplan_lsp.editor.actions import MENUS, LightBulb
from forgeplan_lsp.editor.offers import RENUMBER, Action, Call, Offers
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.lsp.client import Client
from forgeplan_lsp.lsp.convert import call_of
from forgeplan_lsp.lsp.requests import Request
from forgeplan_lsp.operations.authoring import RenameParameters, plan_rename
from forgeplan_lsp.operations.editing import described
from forgeplan_lsp.operations.parameters import Json, Parameters, find, one_of, require_rules


class _Question(NamedTuple):
    text: str
    actions: list[Action]


class _Menu(Parameters):
    menu: str
    span: list[int] = Field(min_length=2, max_length=2)


class _Step(Parameters):
    model_config = ConfigDict(extra="ignore")

    kind: StepKind
    path: str
    unlink: str = ""
    to: str = ""


def can_ask(client: Client) -> bool:
    return client.has_picker or client.can("window", "show_message") is not None


def without_questions(project: Project, bulb: LightBulb) -> Iterator[Action]:
    """Every choice as an action of its own, with what a confirmation would say in its title."""
    for action in bulb.flattened():
        if action.call is None or action.call.command != RENUMBER:
            yield action
            continue
        with suppress(Refusal):
            effect, [rename] = _rename_question(project, action.call.argument)
            title = action.title.removesuffix("…")
            yield action._replace(title=f"{title}. {effect}" if effect else title, call=rename.call)


async def from_menu(request: Request) -> Call | None:
    wanted, opened = _Menu.read(request.given), request.opened
    name = one_of("menu", wanted.menu, MENUS)

    def question() -> _Question:
        file = opened.project.shown(request.path)
        if file is None:
            raise Refusal("That file is gone.", "Open the light bulb again.")
        problems = request.session.publisher.problems(opened, file)
        span = Span(*(min(max(offset, 0), len(file.text.value)) for offset in wanted.span))
        return _Question(f"{MENUS[name]}…", LightBulb(request.workspace, file, span, problems).menu(name))

    return await _picked(request, question(), question)


async def for_step(request: Request) -> Call | None:
    step = _Step.read(request.given)

    def question() -> _Question:
        require_rules(request.workspace)
        target, facts = find(request.workspace, step.path), cast(StepFacts, step.model_dump())
        ways = list(Offers(request.workspace).for_step(step.kind, target, facts))
        return _Question(f"The next step for {target.id}", ways)

    first = question()
    if len(first.actions) == 1 and first.actions[0].is_harmless:
        return first.actions[0].call
    return await _picked(request, first, question)


async def confirm_rename(request: Request) -> Call | None:
    """Its effect takes git to find, which is too slow for a light bulb that has a way to ask."""
    question = partial(_rename_question, request.opened.project, request.given)
    first = question()
    return await _picked(request, first, question) if first.text else first.actions[0].call


def _rename_question(project: Project, given: Json) -> _Question:
    """It has no text if no score would move."""
    preview = described(project.workspace, plan_rename(project, RenameParameters.read(given)), written=False)
    effect = preview["effect"] if preview["moved"] else ""
    return _Question(
        effect, [Action(f"Renumber it to {preview['id']}", call=Call("forgeplan.rename", given))]
    )


async def _picked(request: Request, asked: _Question, ask_again: Callable[[], _Question]) -> Call | None:
    """A branch may be switched while the question is open, so the choice counts only if it still stands."""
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
        await request.session.catch_up(request.opened)
        current = ask_again()
        for action in current.actions:
            if (current.text, action.title) == (asked.text, titles[index]):
                return call_of(action)
        asked, preface = current, "The workspace has changed. "
    raise Refusal(f"{asked.text} There is nothing to choose from.", "The workspace may have changed.")
