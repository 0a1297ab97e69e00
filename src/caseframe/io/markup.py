"""Taking HTML and Markdown out of a text. Posts and exports have them, whatever their file is called."""

import html
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyromark

from caseframe.io.editing import Edit, Edited

BLOCK_TAGS = (
    "address article aside blockquote body caption center dd div dl dt figcaption figure footer form h1 h2 h3 h4 h5 h6 "
    "header hr html li main ol option p pre section table tbody td tfoot th thead tr ul"
).split()
INLINE_TAGS = "a abbr b big cite code del em font i img ins link mark meta q s small span strong sub sup u wbr".split()
# What these hold is not the document's prose.
HIDDEN_TAGS = ["head", "nav", "noscript", "script", "style", "svg", "template"]
ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+))*\s*/?>"""
TAG = re.compile(rf"<(?:/?({'|'.join([*BLOCK_TAGS, *INLINE_TAGS, 'br'])}){ATTRIBUTES}|!doctype[^<>]*>)", re.IGNORECASE)
# Each stops at the next of its kind, so that one which is never closed costs no more than its length.
HIDDEN = re.compile(rf"<!--(?:(?!<!--).)*?-->|<({'|'.join(HIDDEN_TAGS)})\b(?:(?!<\1\b).)*?</\1>", re.I | re.DOTALL)
ENTITY = re.compile(r"&(?:amp;)?#?\w{2,8};")
# In prose an indent opens a paragraph, and is no sign of code.
INDENT = re.compile(r"(?m)^[ \t]+")
MARKDOWN = re.compile(r"[*_`~|]|\][(\[:]|^(?:[#>=+-]|\d+[.)] )", re.MULTILINE)
FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ -] ).*\n)*---\n")
EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH | pyromark.Options.ENABLE_TASKLISTS
INLINE = ("Emphasis", "Strong", "Link", "Image", "Strikethrough")
# Italics that Markdown would not take as such, as in _un_likely or across paragraphs.
STRAY_MARKS = re.compile(r"[_*](?:(?<!\w.)[_*]*(?=\S)|(?<=\S.)[_*]*(?!\w))")
PART_IN_ITALICS = re.compile(r"_(?<!\w_)[^\W\d_]+_(?=[^\W_])")


def remove_markup(text: Edited) -> None:
    if "&" in text.text:
        text.substitute(ENTITY, lambda entity: html.unescape(html.unescape(entity)))
    if "<" in text.text:
        text.substitute(HIDDEN, " ")
        text.substitute(TAG, in_place_of_tag)
    text.substitute(FRONT_MATTER, "")
    text.substitute(INDENT, "")
    if MARKDOWN.search(text.text):
        text.apply(markdown_edits(text.text))
        text.apply((n, n + 1, "") for m in PART_IN_ITALICS.finditer(text.text) for n in (m.start(), m.end() - 1))
        text.substitute(STRAY_MARKS, "")


def in_place_of_tag(tag: str) -> str:
    name = re.split(r"\W+", tag.lower())[1]
    return "\n\n" if name in BLOCK_TAGS else "\n" * (name == "br")


def markdown_edits(text: str) -> Iterator[Edit]:
    """Take out all that lies between the stretches of prose. A blank line parts any two blocks."""
    source, gaps, done, gap, hidden = text.encode(), list[Edit](), 0, "", 0
    events: Any = pyromark.events_with_range(text, options=EXTENSIONS)
    for event, span in events:
        kind, value = (event, "") if isinstance(event, str) else next(iter(event.items()))
        start, end = span["start"], span["end"]
        if kind in ("Start", "End"):
            name = value if isinstance(value, str) else next(iter(value))
            # A line of tildes, or a fence that is never closed, may well stand before prose.
            code = name == "CodeBlock" and source.count(b"```", start, end) > 1
            if code or name in ("Image", "Strikethrough"):
                hidden += 1 if kind == "Start" else -1
            gap = gap if name in INLINE else "\n\n"
        elif kind in ("SoftBreak", "HardBreak"):
            gap += "\n"
        elif kind in ("Text", "Code", "Html", "InlineHtml") and not hidden and start >= done:
            if kind == "Code":
                ticks = end - start - len(source[start:end].lstrip(b"`"))
                start, end = start + ticks, end - ticks
            if source[done:start] != gap.encode():
                gaps.append((done, start, gap))
            done, gap = end, ""
    gaps.append((done, len(source), ""))
    characters = np.append(0, np.cumsum(np.frombuffer(source, np.uint8) >> 6 != 2))
    return ((int(characters[start]), int(characters[end]), new) for start, end, new in gaps)
