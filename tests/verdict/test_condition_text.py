"""A rule's condition on one line, as `fpf rules` and the editor's page show it."""

import pytest

from forgeplan_lsp.engine.rules.conditions import FieldTest, Group
from forgeplan_lsp.engine.rules.wording import describe_condition

DRAFT = FieldTest("status", "eq", "draft")
EITHER = Group("any", (DRAFT, FieldTest("kind", "in", ("prd", "rfc"))))
EITHER_TEXT = "status is draft or kind is in [prd, rfc]"


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (FieldTest("r_eff", "lt", "explore_reff"), "r_eff < explore_reff (0.33)"),
        (FieldTest("r_eff", "lt", 0.5), "r_eff < 0.50"),
        (FieldTest("tags", "contains", "explore_reff"), "tags contains explore_reff"),
        (Group("all", (EITHER,)), EITHER_TEXT),
        (Group("not", (EITHER,)), f"not ({EITHER_TEXT})"),
        (Group("all", (Group("not", (DRAFT,)), EITHER)), f"not (status is draft) and ({EITHER_TEXT})"),
        (Group("all", (DRAFT, Group("all", (EITHER,)))), f"status is draft and ({EITHER_TEXT})"),
    ],
)
def test_thresholds_have_their_values_and_brackets_appear_only_where_needed(condition, text):
    assert describe_condition(condition, {"explore_reff": "0.33"}) == text
