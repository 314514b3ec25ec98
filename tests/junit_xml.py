"""Builds JUnit XML for tests."""

from xml.sax.saxutils import quoteattr

FAILURE = '<failure message="assert 1 == 2">traceback</failure>'
SKIPPED = "<skipped/>"


def case(test_id, body=""):
    """`test_id` is `classname::name`, or a name alone."""
    classname, name = test_id.split("::", 1) if "::" in test_id else (None, test_id)
    class_attribute = f" classname={quoteattr(classname)}" if classname else ""
    return f"<testcase{class_attribute} name={quoteattr(name)}>{body}</testcase>"


def suite(name, *content):
    return f"<testsuite name={quoteattr(name)}>{''.join(content)}</testsuite>"
