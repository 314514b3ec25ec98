"""The output of `report`."""

from forgeplan_lsp.engine.formatting import plural
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS, BUCKETS
from forgeplan_lsp.features.report.command import SiteReport
from forgeplan_lsp.operations.formatter import Formatters, then_warnings
from forgeplan_lsp.operations.terminal import Styled, Terminal, style_tag


def report(out: Terminal, result: SiteReport) -> None:
    out.line(f"Wrote {plural(result['pages'], 'page')}. Open ", Styled(result["index"], "bold"))
    notes = {"EXPLOIT": f": {result['checked']} with checked evidence, {result['stated']} on someone's word"}
    out.table(
        [
            [
                style_tag(bucket),
                plural(result["decisions"][bucket], "decision"),
                BUCKET_MEANINGS[bucket] + notes.get(bucket, ""),
            ]
            for bucket in reversed(BUCKETS)
        ]
    )


FORMATTERS: Formatters = {SiteReport: then_warnings(report)}
