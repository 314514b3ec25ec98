"""Commands that ask the user which command to run. Each answers with that call, or None."""

from typing import cast

from pydantic import ConfigDict, Field

from forgeplan_lsp.advice.steps import StepFacts, StepKind
from forgeplan_lsp.editor.actions import MENUS, LightBulb
from forgeplan_lsp.editor.offers import Action, Call, Offers
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.text import Span
from forgeplan_lsp.lsp.convert import call_of
from forgeplan_lsp.lsp.requests import Request
from forgeplan_lsp.operations.authoring import RenameParameters, plan_rename
from forgeplan_lsp.operations.editing import described
from forgeplan_lsp.operations.parameters import Parameters, find, one_of, require_rules


class _Menu(Parameters):
    menu: str
    span: list[int] = Field(min_length=2, max_length=2)


class _Step(Parameters):
    model_config = ConfigDict(extra="ignore")

    kind: StepKind
    path: str
    unlink: str = ""
    to: str = ""


async def from_menu(request: Request) -> Call | None:
    wanted, served = _Menu.read(request.given), request.served
    name, file = one_of("menu", wanted.menu, MENUS), served.project.shown(request.path)
    if file is None:
        raise Refusal("That file is gone.", "Open the light bulb again.")
    problems = request.session.publisher.problems(served, file)
    span = Span(*(min(max(offset, 0), len(file.text.value)) for offset in wanted.span))
    return await _picked(
        request, f"{MENUS[name]}…", LightBulb(request.workspace, file, span, problems).menu(name)
    )


async def for_step(request: Request) -> Call | None:
    require_rules(request.workspace)
    step = _Step.read(request.given)
    target, facts = find(request.workspace, step.path), cast(StepFacts, step.model_dump())
    ways = list(Offers(request.workspace).for_step(step.kind, target, facts))
    if len(ways) == 1 and ways[0].is_harmless:
        return ways[0].call
    return await _picked(request, f"The next step for {target.id}", ways)


async def confirm_rename(request: Request) -> Call | None:
    """Its effect takes git to find, which is too slow for a light bulb."""
    wanted = RenameParameters.read(request.given)
    preview = described(request.workspace, plan_rename(request.served.project, wanted), written=False)
    call = Call("forgeplan.rename", request.given)
    if not preview["moved"]:
        return call
    return await _picked(request, preview["effect"], [Action(f"Renumber it to {preview['id']}", call=call)])


async def _picked(request: Request, question: str, actions: list[Action]) -> Call | None:
    if not actions:
        raise Refusal(f"{question} There is nothing to choose from.", "The workspace may have changed.")
    index = await request.session.client.pick(question, [action.title for action in actions])
    return None if index is None else call_of(actions[index])
