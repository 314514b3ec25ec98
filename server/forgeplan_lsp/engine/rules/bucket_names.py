"""The plain name of one artifact's bucket."""

from forgeplan_lsp.engine.rules.config_schema import Fpf
from forgeplan_lsp.engine.vocabulary import BUCKET_MEANINGS, DEPTHS, Bucket

_NAMES_WITHOUT_TRUST: dict[Bucket, str] = {
    "EXPLORE": "Needs more work",
    "INVESTIGATE": "Needs investigation",
    "EXPLOIT": "Allowed by the rules",
}


def name_bucket(bucket: Bucket, r_eff: float, fpf: Fpf) -> str:
    """A rule can ignore R_eff, so the usual name is given only if the score bears it out."""
    lowest_adjustment = min(getattr(fpf.depth_adjustments, depth) for depth in DEPTHS)
    enough = min(fpf.thresholds.investigate_reff, fpf.thresholds.exploit_reff + lowest_adjustment)
    is_trusted = r_eff > 0 and round(r_eff, 9) >= round(enough, 9)
    is_partial = 0 < r_eff < 1 and r_eff >= fpf.thresholds.explore_reff
    fits = {"EXPLORE": not is_trusted, "INVESTIGATE": is_partial, "EXPLOIT": is_trusted}
    return (BUCKET_MEANINGS if fits[bucket] else _NAMES_WITHOUT_TRUST)[bucket]
