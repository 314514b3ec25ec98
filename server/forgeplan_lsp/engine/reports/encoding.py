"""Decodes an XML file. Python's XML parser cannot read multi-byte encodings such as Shift_JIS."""

import codecs

from forgeplan_lsp.engine.regex import regex

# From appendix F of the XML specification. UTF-32 comes first, because its marks start like UTF-16's.
_ENCODINGS_BY_START = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
    b"<\0\0\0": "utf-32-le",
    b"\0\0\0<": "utf-32-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_EBCDIC_START = "<?xm".encode("cp037")
_DECLARATION = regex(r"""\s*<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)["']""")
_DECLARATION_BYTES = 200
_JAVA_NAMES = {"windows-31j": "cp932", "windows-874": "cp874", "x-windows-949": "cp949"}


def xml_encoding(raw: bytes) -> str:
    for start, encoding in _ENCODINGS_BY_START.items():
        if raw.startswith(start):
            return encoding
    head = raw[:_DECLARATION_BYTES].decode("cp037" if raw.startswith(_EBCDIC_START) else "latin-1")
    declaration = _DECLARATION.match(head)
    declared = declaration[1].lower() if declaration else "utf-8"
    # .NET declares UTF-16 in files that it saves as UTF-8. Real UTF-16 was recognized above.
    return "utf-8" if declared == "utf-16" else _JAVA_NAMES.get(declared, declared)
