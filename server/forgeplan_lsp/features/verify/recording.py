"""Plans what `verify --record` writes. A result changes a score only once it is in the workspace."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from forgeplan_lsp.engine.content.sections import plan_append
from forgeplan_lsp.engine.formatting import listing, printable
from forgeplan_lsp.engine.proposal import Proposal
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.change import Change, join_changes
from forgeplan_lsp.engine.syntax.evidence_fields import read_evidence_fields
from forgeplan_lsp.engine.syntax.frontmatter_edits import NewLink, plan_remove_field, plan_set_field
from forgeplan_lsp.engine.syntax.user_text import escape_as_prose
from forgeplan_lsp.engine.verification.declared import Check, only_say_files_exist
from forgeplan_lsp.engine.verification.failures import (
    EARLIER_EXPIRY,
    FAILURE_HEADING,
    NO_EXPIRY,
    RECOVERY_HEADING,
    earlier_expiry,
    find_failing_checks,
    format_item_start,
    had_no_expiry,
    last_failed,
    open_failure,
    report_time_line,
)
from forgeplan_lsp.engine.vocabulary import TYPE_PENALTIES
from forgeplan_lsp.engine.workspace import Workspace
from forgeplan_lsp.features.authoring.lifecycle import plan_supersede
from forgeplan_lsp.features.authoring.links import target_name
from forgeplan_lsp.features.authoring.new.drafts import find_subjects
from forgeplan_lsp.features.authoring.new.numbering import choose_next_id
from forgeplan_lsp.features.authoring.new.pack_results import PackContent, plan_result_pack
from forgeplan_lsp.features.verify.results import CheckResult, DatedReport, Verified

Record = Literal["pass", "failure", "fix"]

_RECORDS: dict[tuple[str | None, str], Record] = {
    ("supports", "pass"): "pass",
    ("supports", "fail"): "failure",
    ("refutes", "pass"): "fix",
}


def choose_record(verified: Verified) -> Record | None:
    """What a result means for its pack. None if there is nothing to record."""
    pack = verified.pack
    if verified.result == "pass" and not pack.checks:
        return None  # provenance fields describe past commits, so a pass says nothing about today's code
    return None if pack.retired else _RECORDS.get((read_evidence_fields(pack).verdict, verified.result))


def plan_recording(
    workspace: Workspace,
    results: Sequence[Verified],
    commit: str | None,
    used_names: Collection[str] = (),
    *,
    only_when_due: bool = False,
) -> Proposal:
    """A result that cannot be recorded gets a warning, so that it does not hold back the others.

    With `only_when_due`, a recent pass is not written again, so that unrelated branches do not conflict.
    """
    changes, names = [], set(used_names)
    refused: dict[str, list[str]] = defaultdict(list)  # ids, by reason
    created: list[str] = []
    recorded: dict[Record, list[str]] = {"failure": [], "pass": [], "fix": []}
    for verified in results:
        pack, record = verified.pack, choose_record(verified)
        if record is None:
            continue
        try:
            if record != "failure":
                _require_usable_report(verified, workspace.now.date())
            if record == "pass" and only_when_due and not _is_due(workspace, verified):
                continue
            change = _planned(workspace, verified, record, commit, names)
        except Refusal as refusal:
            refused[f"{refusal} {refusal.next_action}"].append(pack.id)
            continue
        if change:
            changes.append(change)
            recorded[record].append(pack.id)
            created += [file.path for file in change.files if file.before is None]
            names.update(file.path for file in change.files)
    ids = [name for group in recorded.values() for name in group]
    title = f"Record the results of {listing(ids, 3)}"
    warnings = [f"The result of {listing(packs)} cannot be recorded. {why}" for why, packs in refused.items()]
    return Proposal(
        next(iter(ids), ""),
        join_changes(changes),
        _describe_outcome(recorded, created),
        (*warnings, *_warn_of_old_failures(results)),
        verb="Record",
        title=title,
        skips_gate_warnings=True,
    )


def _warn_of_old_failures(results: Sequence[Verified]) -> list[str]:
    failed: dict[str, list[str]] = defaultdict(list)  # ids, by reason
    for verified in results:
        if verified.failed and verified.report and verified.report.objection:
            failed[verified.report.objection].append(verified.pack.id)
    return [
        f"The failure of {listing(packs)} may already be fixed. {why} Run the tests again."
        for why, packs in failed.items()
    ]


def _require_usable_report(verified: Verified, today: date) -> None:
    """A pass must describe today's code, and must not overrule a later result."""
    pack, report = verified.pack, verified.report
    if report is None:
        return
    if report.objection:
        raise Refusal(report.objection, "Run the tests again.")
    if (failed := last_failed(pack)) and report.written < failed:
        raise _older_than(report, "failure", failed.date())
    _require_no_later_pass(pack, report, today)


def _require_no_later_pass(pack: Artifact, report: DatedReport, today: date) -> None:
    passed = pack.declared.checked_at
    if passed and report.written.date() < passed <= today:  # a date in the future is a mistake
        raise _older_than(report, "pass", passed)


def _older_than(report: DatedReport, result: str, day: date) -> Refusal:
    return Refusal(f"{printable(report.path)} is older than the {result} of {day}.", "Run the tests again.")


def _is_due(workspace: Workspace, verified: Verified) -> bool:
    pack, today = verified.pack, workspace.now.date()
    passed, margin = pack.declared.checked_at, workspace.config.fpf.evidence_days / 3
    if passed is None or passed > today or open_failure(pack, workspace.now):
        return True
    if (today - passed).days > margin and _day_of(workspace, verified) > passed:
        return True
    is_expiring = pack.valid_until is not None and (pack.valid_until.date() - today).days <= margin
    return is_expiring and bool(_plan_renewal(workspace, verified))


def _day_of(workspace: Workspace, verified: Verified) -> date:
    return (min(verified.report.written, workspace.now) if verified.report else workspace.now).date()


def _plan_pass(workspace: Workspace, verified: Verified, commit: str | None) -> Change:
    pack, day = verified.pack, _day_of(workspace, verified)
    change = plan_set_field(pack, "checked_at", day.isoformat())
    if commit or pack.declared.checked_commit:  # an older commit must not stay beside the new date
        change |= plan_set_field(pack, "checked_commit", commit or "unknown")
    if open_failure(pack, workspace.now):
        section = f"## {RECOVERY_HEADING} ({day})\n\nThe checks that failed pass again.\n"
        change |= plan_append(pack, section)
    return change | _plan_renewal(workspace, verified)


def _plan_renewal(workspace: Workspace, verified: Verified) -> Change:
    """Gives the pack the expiry that it would have if it had never failed."""
    pack = verified.pack
    failure = open_failure(pack, workspace.now)
    if pack.valid_until is None or (failure and had_no_expiry(pack, failure)):
        return plan_remove_field(pack, "valid_until") if failure else Change()
    expiry = earlier_expiry(pack, failure) if failure else pack.valid_until
    renewal = _renewal_date(workspace, verified)
    # That a file still exists is no reason to trust an old result for longer.
    if expiry is None or (expiry.date() < renewal and not only_say_files_exist(pack.checks)):
        return plan_set_field(pack, "valid_until", renewal.isoformat())
    return plan_set_field(pack, "valid_until", _as_written(expiry)) if failure else Change()


def _as_written(moment: datetime) -> str:
    return moment.isoformat().removesuffix("T00:00:00+00:00")


def plan_assumed_pass(workspace: Workspace, pack: Artifact) -> Change:
    """What would be recorded for a supporting or refuting pack if all its checks passed."""
    verified = Verified(pack, tuple(CheckResult(check, "pass", "") for check in pack.checks))
    record = choose_record(verified)
    return _planned(workspace, verified, record, None, ()) if record else Change()


def _planned(
    workspace: Workspace, verified: Verified, record: Record, commit: str | None, used_names: Collection[str]
) -> Change:
    if record == "pass":
        return _plan_pass(workspace, verified, commit)
    if record == "failure":
        return _plan_failure(workspace, verified)
    return _plan_fix(workspace, verified, commit, used_names)


def _renewal_date(workspace: Workspace, verified: Verified) -> date:
    return _day_of(workspace, verified) + timedelta(days=workspace.config.fpf.evidence_days)


def _plan_failure(workspace: Workspace, verified: Verified) -> Change:
    """The section names no commit, so two branches that record the same failed file check can merge."""
    pack, today, report = verified.pack, workspace.now.date(), verified.report
    earlier = open_failure(pack, workspace.now)
    listed = find_failing_checks(pack, (result.check for result in verified.checks)) if earlier else set()
    failing = verified.failed + _carry_over_failures(verified, listed, today)
    if listed == {result.check for result in failing}:
        return Change()
    if report and all(result.check.test for result in verified.failed):
        _require_no_later_pass(pack, report, today)
    ending = "a pass is recorded" if pack.checks else "it is renewed"
    paragraphs = [
        f"## {FAILURE_HEADING} ({today})",
        f"These checks failed. The pack scores like expired evidence until {ending}.",
        _items(failing).rstrip(),
    ]
    if not earlier:
        paragraphs.append(
            f"{EARLIER_EXPIRY}: {_as_written(pack.valid_until) if pack.valid_until else NO_EXPIRY}"
        )
    if report:
        paragraphs.append(report_time_line(report.written))
    change, yesterday = plan_append(pack, "\n\n".join(paragraphs) + "\n"), today - timedelta(days=1)
    if pack.valid_until and pack.valid_until.date() < yesterday:
        return change
    return change | plan_set_field(pack, "valid_until", yesterday.isoformat())


def _carry_over_failures(verified: Verified, listed: set[Check], today: date) -> list[CheckResult]:
    """The checks that failed before, and for which this run has no result that counts."""
    tests_count = _has_usable_report(verified, today)
    unsettled = (
        result.check
        for result in verified.checks
        if result.result == "unknown" or (result.result == "pass" and result.check.test and not tests_count)
    )
    detail = "It failed earlier, and no pass is recorded since."
    return [CheckResult(check, "fail", detail) for check in unsettled if check in listed]


def _has_usable_report(verified: Verified, today: date) -> bool:
    try:
        _require_usable_report(verified, today)
    except Refusal:
        return False
    return verified.report is not None


def _plan_fix(
    workspace: Workspace, verified: Verified, commit: str | None, used_names: Collection[str]
) -> Change:
    """The new pack keeps the old one's level and type, because it repeats the same checks."""
    old, fields, day = verified.pack, read_evidence_fields(verified.pack), _day_of(workspace, verified)
    content = PackContent(
        verdict="supports",
        level=3 if fields.stated_level is None else fields.stated_level,
        type=fields.type if fields.type in TYPE_PENALTIES else "test",
        measurement=f"The checks of {escape_as_prose(old.id)} were verified on {day}{_at(commit)}.",
        result=f"All checks passed.\n\n{_items(verified.checks)}".rstrip(),
        checks=old.checks,
        checked_at=day,
        checked_commit=commit,
        valid_until=_renewal_date(workspace, verified) if old.valid_until else None,
        status="active",
    )
    names = (
        target_name(workspace, subject, must_be_unique=False) for subject in find_subjects(workspace, old)
    )
    links = [NewLink(target, "informs") for target in dict.fromkeys(names)]
    name, title = choose_next_id(workspace, "evidence", used_names), f"Retest of {old.id}"
    created = plan_result_pack(workspace, name, title, links, content, follows_up=old.handle).change
    with_new = workspace.after(created)
    return created | plan_supersede(with_new, old, with_new.graph[created.files[0].path]).change


def _at(commit: str | None) -> str:
    return f" in a working tree based on commit {commit[:12]}" if commit else ""


def _items(results: Sequence[CheckResult]) -> str:
    return "".join(
        f"{format_item_start(result.check)}{escape_as_prose(printable(result.detail))}\n"
        for result in results
    )


def _describe_outcome(recorded: dict[Record, list[str]], created: list[str]) -> str:
    sentences: dict[Record, str] = {
        "failure": "Recorded that {} failed.",
        "pass": "Recorded that {} passed.",
        "fix": "Superseded {} by new supporting evidence.",
    }
    done = [sentences[record].format(listing(ids)) for record, ids in recorded.items() if ids]
    if created:
        done.append(f"Created {printable(listing(created))}.")
    return " ".join(done) or "There is nothing new to record."
