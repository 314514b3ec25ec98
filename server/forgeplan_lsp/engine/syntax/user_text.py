"""Validates and escapes titles, reasons and bodies before they are written to an artifact."""

from forgeplan_lsp.engine import limits
from forgeplan_lsp.engine.formatting import printable
from forgeplan_lsp.engine.refusal import Refusal
from forgeplan_lsp.engine.regex import regex

# Characters that would start an HTML comment, a tag or an evidence field.
_MARKUP = regex(r"<(?=[!/?A-Za-z])|[|·](?=[^|·]*[:：|])")


def validate_title(written: str) -> str:
    title = written.strip()
    if not title:
        raise Refusal("The title is empty.", "Give the artifact a title.")
    if len(title) > limits.TITLE_CHARS:
        raise Refusal(
            f"The title is longer than the limit of {limits.TITLE_CHARS} characters.", "Shorten it."
        )
    if printable(title) != title:
        raise Refusal("The title contains a newline or another control character.", "Write it on one line.")
    return title


def validate_reason(written: str) -> str:
    """Returns the reason as one line, because a second line could be read as a heading or a field."""
    require_storable(written)
    reason = printable(" ".join(written.split()))
    if not reason:
        raise Refusal("The reason is empty.", "Give a reason.")
    return reason


def validate_body(written: str) -> str:
    """Returns the Markdown with Unix line endings."""
    if len(written) > limits.BODY_CHARS:
        raise Refusal(f"The body is longer than the limit of {limits.BODY_CHARS} characters.", "Shorten it.")
    lines = written.strip("\r\n").rstrip().splitlines()
    if not lines:
        raise Refusal("The body is empty.", "Say what was measured and what came out.")
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in lines)


def require_storable(reason: str) -> None:
    """Refuse a reason that is too long or is not valid Unicode."""
    try:
        size = len(reason.encode())
    except UnicodeEncodeError:
        raise Refusal("The reason is not valid Unicode.", "Pass it as UTF-8.") from None
    if size > limits.REASON_BYTES:
        raise Refusal(f"The reason is {size} bytes long; the limit is {limits.REASON_BYTES}.", "Shorten it.")


def escape_as_prose(line: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", line)
