"""Commands that let the user choose an action: from a menu of the light bulb, or for a step of `next`."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple, cast

from pygls.exceptions import JsonRpcException

from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.features.advice.offers import Offers
from forgeplan_lsp.features.advice.steps import StepFacts, StepKind
from forgeplan_lsp.features.light_bulb.actions import MENUS
from forgeplan_lsp.features.light_bulb.loading import load_light_bulb
from forgeplan_lsp.lsp.convert import call_of
from forgeplan_lsp.lsp.requests import Request
from forgeplan_lsp.operations.json_parameters import read_parameters
from forgeplan_lsp.operations.markup import Action, Call
from forgeplan_lsp.operations.parameters import Parameters, find, one_of, parameter, require_rules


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
    requirements: list[str] = parameter("", default=[])


async def choose_from_menu(request: Request) -> Call | None:
    arguments, opened = read_parameters(_Menu, request.given), request.opened
    name = one_of("menu", arguments.menu, MENUS)

    async def question() -> _Question:
        file = opened.project.shown(request.path)
        if file is None:
            raise Refusal("That file no longer exists.", "Open the light bulb again.")
        problems = request.session.publisher.problems(opened, file)
        span = Span(*(min(max(offset, 0), len(file.text.value)) for offset in arguments.span))
        bulb = await load_light_bulb(opened.project.snapshot(), file, span, problems, opened.light_bulb)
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
