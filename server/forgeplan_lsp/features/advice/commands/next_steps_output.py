"""The output of `next`."""

from typing import Any

from forgeplan_lsp.engine.formatting import exact, listing, plural
from forgeplan_lsp.features.advice.commands.next_steps import ArtifactPlan, NextStep, WorkspacePlan
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag


def plan(out: Terminal, result: Any) -> None:
    if "steps" in result:
        _artifact_plan(out, result)
    else:
        _workspace_plan(out, result)


def _artifact_plan(out: Terminal, result: ArtifactPlan) -> None:
    rating = f"  R_eff {exact(result['r_eff'])}"
    out.line(Styled(result["artifact_id"], "bold"), "  ", style_tag(result["bucket"] or "no verdict"), rating)
    if result["summary"] and result["steps"]:
        out.line(result["summary"])
    for number, step in enumerate(result["steps"], 1):
        out.heading(f"{number}. {step['title']}")
        _detail(out, step)
        out.line(f"   Then: R_eff {exact(step['r_eff'])}, ", style_tag(step["bucket"] or "no verdict"))
    if result["obstacle"] or not result["steps"]:
        out.line()
        out.line(result["obstacle"] or result["_next_action"])


def _workspace_plan(out: Terminal, result: WorkspacePlan) -> None:
    out.line(
        "The steps that would raise the most artifacts:" if result["changes"] else result["_next_action"]
    )
    for number, step in enumerate(result["changes"], 1):
        out.heading(f"{number}. {step['title']}")
        _detail(out, step)
        out.line(
            f"   Raises {plural(step['lifts'], 'artifact')}: ",
            listing(f"{row['id']} to {row['to']}" for row in step["lifted"]),
        )


def _detail(out: Terminal, step: NextStep) -> None:
    out.line("   ", step["detail"])
    if candidates := step.get("candidates"):
        command = f"forgeplan-lsp supersede {step['target']} --by {candidates[0]} --dry-run"
        out.line(
            f"   Newer supporting packs: {listing(candidates)}. If one of them replaces it, run `{command}`"
        )
    for name, shortcoming in step.get("shortcomings", {}).items():
        out.line(f"   {name} {shortcoming}.")


FORMATTERS: Formatters = {ArtifactPlan | WorkspacePlan: then_warnings(plan)}
