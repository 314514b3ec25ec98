"""The command `reason`: what the caller needs to list hypotheses, derive predictions and test them."""

from typing_extensions import TypedDict

from forgeplan_lsp.engine.formatting import listing
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.requirements.coverage import compute_coverage
from forgeplan_lsp.engine.requirements.statements import find_requirements
from forgeplan_lsp.engine.rules.verdict import judge
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.advice.explanations import describe_lead_facts, explain_limit
from forgeplan_lsp.features.reasoning.doubts import Doubt, list_doubts
from forgeplan_lsp.features.reasoning.hypotheses import asks_for_adi, read_hypotheses
from forgeplan_lsp.features.reasoning.own_words import quote_question
from forgeplan_lsp.operations.formatter import then_warnings
from forgeplan_lsp.operations.operation import Limit, Operation, Read
from forgeplan_lsp.operations.parameters import ArtifactParameters, find, require_rules
from forgeplan_lsp.operations.terminal import Styled, Terminal
from forgeplan_lsp.store.disk.snapshot import Snapshot


class Untested(TypedDict):
    id: str
    line: int
    text: str


class Reasoning(TypedDict):
    id: str
    title: str
    path: str
    question: str
    limit: str
    doubts: list[Doubt]
    untested: list[Untested]  # hypotheses first
    _next_action: str


def _reason(snapshot: Snapshot, params: ArtifactParameters) -> Reasoning:
    workspace = snapshot.workspace
    decision = find(workspace, params.id)
    require_rules(workspace)
    if decision.is_evidence:
        raise Refusal(f"{decision.id} is an evidence pack, so it has a result already.", "Name a decision.")
    hypotheses = read_hypotheses(decision)
    open_ones = [item.requirement for item in compute_coverage(workspace, decision) if item.state == "open"]
    open_hypotheses: list[Untested] = [
        {"id": it.id, "line": it.line, "text": hypotheses[it.key]}
        for it in open_ones
        if hypotheses.get(it.key)
    ]
    open_requirements: list[Untested] = [
        {"id": it.id, "line": it.line, "text": it.text} for it in open_ones if it.key not in hypotheses
    ]
    doubts = list_doubts(workspace, decision)
    return {
        "id": decision.id,
        "title": decision.title,
        "path": decision.path,
        "question": quote_question(workspace, decision),
        "limit": explain_limit(workspace, decision),
        "doubts": doubts,
        "untested": open_hypotheses + open_requirements,
        "_next_action": _advise(workspace, decision, open_hypotheses, doubts),
    }


def _advise(workspace: Workspace, decision: Artifact, to_test: list[Untested], doubts: list[Doubt]) -> str:
    name, hypotheses = decision.handle, read_hypotheses(decision)
    if decision.retired:
        return str(describe_lead_facts(workspace, decision))
    record = (
        f"Record each result with `forgeplan-lsp new evidence TITLE --link informs:{name}`, and name the "
        "hypothesis in its body. The verdict says what the result means for the decision."
    )
    if to_test:
        return f"Test the prediction of {listing(item['id'] for item in to_test)}. {record}"
    if not any(hypotheses.values()):
        blank = listing(find_requirements(decision)[key].id for key in hypotheses)
        write = f"Fill in {blank}" if blank else "Add a Hypotheses section with the items HYP-1 to HYP-3"
        subject = " that could explain the doubts" if doubts else ""
        return f"{write}: rival claims{subject}, each with a prediction and its test. Run the tests. {record}"
    if asks_for_adi(judge(workspace, decision)) and not workspace.why_no_advance(decision):
        return f"No hypothesis is untested. Run `forgeplan-lsp phase advance {name} --to adi`."
    return f"No hypothesis is untested. For the remaining steps, run `forgeplan-lsp next {name}`."


def _print_reasoning(out: Terminal, result: Reasoning) -> None:
    out.line(Styled(result["id"], "bold"), "  ", result["title"])
    out.heading("Question")
    out.line("  ", result["question"])
    out.heading("Doubts")
    for doubt in result["doubts"]:
        about = f" ({doubt['result']}) on {doubt['against']}: {doubt['title']}"
        out.line("  ", Styled(doubt["id"], "bold"), about)
        out.line("    ", Styled(doubt["quote"], "dim"))
    if not result["doubts"]:
        out.line("  No result speaks against it or its dependencies. ", result["limit"])
    if result["untested"]:
        out.heading("Untested")
        out.table([[Styled(row["id"], "bold"), row["text"]] for row in result["untested"]], clip_last=True)
    out.line()
    out.line(result["_next_action"])


OPERATIONS: tuple[Operation, ...] = (
    Read(
        name="reason",
        summary="show a decision's question, the results against it, and what is untested",
        guidance="Get the question, doubts and untested claims to reason on.",
        parameters=ArtifactParameters,
        result=Reasoning,
        output=then_warnings(_print_reasoning),
        run=_reason,
        agent_limits=(Limit("doubts", 6), Limit("untested", 12)),
        is_local=True,
    ),
)
