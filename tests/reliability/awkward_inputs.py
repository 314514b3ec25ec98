"""Valid files that would take a naive parser quadratic time or worse. The benchmark times them."""

_FRONT = "---\nid: {}\ndepth: deep\n"
_REPEATED_IN_BODY = {
    "one long word": "a",
    "one long line": "a-1 ",
    "spaces": " ",
    "blank lines": "\n",
    "unclosed comments": "<!--",
    "unclosed comments on lines": "<!-- forgeplan-lsp: a\n",
    "unclosed fences": "\n```a",
    "unclosed comments in bullets": "\n- <!--",
    "unclosed links": "![[a](",
    "unclosed tags": '\n<a href="',
    "quotations": "> ",
    "backticks": "` ",
    "opening braces": "{",
    "template slots": "{a ",
    "headings": "\n## 1. Goals",
    "hashes": "#",
    "dashes": "---\n",
    "table rows": "\n| verdict | x | PRD-001",
    "table dividers": "\n| CL | 3 |\n|-",
    "bullets": "- ",
    "requirements": "\n- [ ] FR-{}: in order to",
    "goals": "\n- goal{}",
    "evidence fields": "\n- verdict: supports / ",
}
_REPEATED_IN_FRONTMATTER = {
    "links to nothing": ("links:", "\n- {{target: PRD-9{}, relation: informs}}"),
    "repeated links": ("links:", "\n- {{target: ADR-001, relation: informs}}"),
    "bare links on one line": ("links: [", "a{},", "]"),
    "unknown relations": ("links:", "\n- {{target: ADR-001, relation: r{}}}"),
    "repeated keys": ("", "\nkey: 1"),
    "a long title": ("title: ", "a: "),
    "a long title with comments": ("title: a", " #"),
    "tags": ("tags:", "\n- t{}"),
}


def awkward_inputs(size):
    """Yields each shape's name, and a workspace with about `size` characters of that shape."""
    for name, piece in _REPEATED_IN_BODY.items():
        filling = _filled(piece if "{}" in piece else piece.replace("{", "{{"), size // 3)
        body = "".join(f"\n## {title}\n{filling}" for title in ("Related", "Goals", "Requirements"))
        yield name, _workspace(f"---\n{body}")
    for name, (opening, piece, *closing) in _REPEATED_IN_FRONTMATTER.items():
        yield name, _workspace(f"{opening}{_filled(piece, size // 2)}{''.join(closing)}\n---\n")


def _filled(piece, size):
    return "".join(piece.format(number) for number in range(size // len(piece.format(99999))))


def _workspace(rest):
    return {
        "prds/PRD-001.md": _FRONT.format("PRD-001") + rest,
        "evidence/EVID-001.md": _FRONT.format("EVID-001") + rest,
        "adrs/ADR-001.md": _FRONT.format("ADR-001") + "---\n",
    }
