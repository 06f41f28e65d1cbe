"""Decoding users' text, and replacing the control characters in it."""

import re
from pathlib import Path

lazy import chardet

from simcc.engine.errors import UserError

UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")
LEGACY_ENCODINGS = {"cp1252": "Windows-1252", "cp1251": "Windows-1251", "mac-roman": "Mac Roman"}
FIELD_BYTES = re.compile(rb'[^\x00-\x1f,;|"]+')
# Controls other than tab and newline, bidirectional overrides, and the code points that XML forbids.
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def decode_text(data: bytes, path: Path | str) -> tuple[str, str | None]:
    """Return the text of `data` with `\\n` line endings, and a note if its encoding is a guess."""
    # ASCII fields are left out of the sample: English column titles would outweigh a few Cyrillic names.
    sample = b" ".join(field for field in FIELD_BYTES.findall(data) if not field.isascii())
    encoding = chardet.detect(sample, include_encodings=[*UNICODE_ENCODINGS, *LEGACY_ENCODINGS], compat_names=False)[
        "encoding"
    ]
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise UserError(f"{path} is not plain text, or not in an encoding that simcc reads: save it as UTF-8.")
    label = LEGACY_ENCODINGS.get(str(encoding))
    note = label and f"Read as {label} text. If names look wrong, save the file as UTF-8."
    return text.replace("\r\n", "\n").replace("\r", "\n"), note


def replace_control_characters(text: str) -> str:
    """Replace each character that a terminal would execute, or that XML forbids, with U+FFFD."""
    return CONTROL_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)
