"""A little of Jira's wiki markup as HTML: paragraphs, tables, emphasis and issue keys.

Everything else is shown as the text that it is.
"""

import html
import re
from collections.abc import Callable
from itertools import groupby

from markupsafe import Markup

_INLINE = re.compile(
    r"(?P<newline>\\\\)|\\(?P<escaped>[-*_+^~?#|!{}\[\]()])|(?P<entity>&#?\w{1,8};)"
    r"|(?<!\w)(?P<mark>[*_])(?P<inner>\S(?:.{0,500}?[^\s\\])??)(?P=mark)(?!\w)"
    r"|\b(?P<key>[A-Z][A-Z0-9_]+-\d+)\b"
)
_CELL_BORDER = re.compile(r"(?<!\\)\|+")

Linker = Callable[[str], str | None]  # from an issue key to its address, if it has one


def to_html(text: str, link: Linker) -> Markup:
    blocks = []
    lines = [line.strip() for line in text.splitlines()]
    for start, block in groupby(lines, key=lambda line: line and line.startswith("|")):
        if start:
            rows = Markup().join(_row(line, link) for line in block)
            blocks.append(Markup("<table>{}</table>").format(rows))
        elif start is False:
            paragraph = Markup("<br>").join(_inline(line, link) for line in block)
            blocks.append(Markup("<p>{}</p>").format(paragraph))
    return Markup("\n").join(blocks)


def _row(line: str, link: Linker) -> Markup:
    cell = Markup("<th>{}</th>" if line.startswith("||") else "<td>{}</td>")
    texts = filter(None, _CELL_BORDER.split(line))
    cells = Markup().join(cell.format(_inline(text.strip(), link)) for text in texts)
    return Markup("<tr>{}</tr>").format(cells)


def _inline(text: str, link: Linker) -> Markup:
    parts, done = [], 0
    for match in _INLINE.finditer(text):
        parts += [text[done : match.start()], _span(match, link)]
        done = match.end()
    return Markup().join([*parts, text[done:]])


def _span(match: re.Match[str], link: Linker) -> str:
    """Markup, or plain text that the caller escapes."""
    if match["newline"]:
        return Markup("<br>")
    if match["mark"]:
        tag = Markup("<strong>{}</strong>" if match["mark"] == "*" else "<em>{}</em>")
        return tag.format(_inline(match["inner"], link))
    if match["key"] and (address := link(match["key"])):
        return Markup('<a href="{}">{}</a>').format(address, match["key"])
    return match["escaped"] or html.unescape(match[0])
