"""Comments as wiki markup, in which other people's text stays text."""

import re
import unicodedata
from collections.abc import Collection

from msgspec import Struct

MARKER = "Suggested by jira-effort-bot."
_KEY = re.compile(r"[A-Z][A-Z0-9_]*-\d+")
_JOINER = "\N{WORD JOINER}"
# A backslash does not reliably disarm these, so each gives way to one that looks like it.
_LOOK_ALIKES = str.maketrans("[]{}!|\\@", "()()\N{LATIN LETTER RETROFLEX CLICK}¦⧵＠")
_DISARM = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[A-Za-z]):(?=\S)", "\N{RATIO}"),  # https://, mailto:, file:
        (r"(?i)(?<=www)\.", "\N{ONE DOT LEADER}"),
        (r"(?<=\w)-(?=\d)", "\N{NON-BREAKING HYPHEN}"),  # an issue key would become a link
        (r"[:;](?=-?[()DPp])|\((?=(?:\S|\*\w|on|off|flag\w*)\))|&(?=#?\w+;)", rf"\g<0>{_JOINER}"),
        (r"(?<![^\W_])[*_+-](?=\S)|[\^~]|\?(?=\?)", r"\\\g<0>"),  # what would open a text effect
        (r"^(?=h\d\.|bq\.|[#*-])", _JOINER),  # what would start a heading, quote or list
    )
]


class Row(Struct, frozen=True):
    key: str  # of the ticket that the row cites, and links to
    cells: tuple[str, ...]


class Comment(Struct, frozen=True):
    """Plain text only: lines above a table of tickets, the table, and lines below it."""

    head: tuple[str, ...]
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    foot: tuple[str, ...]


def inert(text: str) -> str:
    """One line that makes no mention, link, image, macro, table cell or formatting."""
    shown = (c for c in " ".join(text.split()) if unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
    text = "".join(shown).strip().translate(_LOOK_ALIKES)
    for pattern, replacement in _DISARM:
        text = pattern.sub(replacement, text)
    return text


def render(comment: Comment) -> str:
    title, *lines = map(inert, comment.head)
    table = []
    for row in comment.rows:
        first, *others = (inert(cell) or " " for cell in row.cells)
        key = row.key if _KEY.fullmatch(row.key) else inert(row.key)
        table.append(f"|{'|'.join([f'{key} {first}', *others])}|")
    if table:
        table.insert(0, f"||{'||'.join(map(inert, comment.columns))}||")
    signature = (
        f"{MARKER} A value that you change stays. The label no-effort-bot opts a ticket out."
    )
    blocks = [[f"*{title}*", *lines], table, list(map(inert, comment.foot)), [signature]]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def has_marker(body: str) -> bool:
    return any(line.strip().replace("\\", "").startswith(MARKER) for line in body.splitlines())


def cited_keys(body: str) -> set[str]:
    return {key for line in body.splitlines() for key in _row_keys(line)}


def without_rows(body: str, keys: Collection[str]) -> str:
    """The body without the table rows that name these tickets. All else stays as it is."""
    lines = body.splitlines(keepends=True)
    kept = [line for line in lines if not any(key in keys for key in _row_keys(line))]
    return "".join(kept)


def _row_keys(line: str) -> list[str]:
    # Cloud's editor escapes hyphens and turns keys into links when a person saves a comment.
    return _KEY.findall(line.replace("\\", "")) if line.lstrip().startswith("|") else []
