"""From text as people have it to paragraphs that a parser can read. Ordinary prose stays as it is."""

import re
from collections.abc import Iterator
from functools import lru_cache

import ftfy
import regex

from caseframe.io.documents import parts
from caseframe.io.editing import Edited
from caseframe.io.lines import BULLET, hyphen_edits, unwrapping_edits
from caseframe.io.markup import remove_markup

PARAGRAPH_CHARACTERS = 10_000
# Ligatures, decomposed accents, control characters and text that was decoded wrongly.
FIXES = ftfy.TextFixerConfig(unescape_html=False, uncurl_quotes=False, fix_character_width=False, explain=False)
NON_ASCII_WORD = re.compile(r"(?<![^ \n])[!-~]*+[^ -~\n\t][^ \n]*")
INVISIBLE = re.compile("[\u00ad\u200b\u2060]")
APOSTROPHE = re.compile(r"[’ʼ´`](?:(?<=[^\W\d_].)(?=[^\W\d_])|(?<=\d.)(?=s\b))")
NOTE = re.compile(
    r"\[(?:\^?\d{1,3}(?:\s*[,–-]\s*\d{1,3})*|(?<=[.,\]]\[)[a-z]|note \d+|edit|sic|[a-z]+ needed|Illustration[^\[\]]*)\]"
    r"|[\[(](?i:laughter|applause|inaudible|music|crosstalk)\.?[\])]"
)
ADDRESS = re.compile(r"<?\b(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"'”]>?")
EMOJI = regex.compile(r"(?:(?![©®™‼⁉↔])[\p{Extended_Pictographic}\p{Regional_Indicator}]\p{Grapheme_Extend}*\u200d?)+")
SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")
# spaCy parts a dash from its neighbours only if they are letters.
GLUED_DASH = re.compile(r"(?:--++|—++)(?:(?<=[^\w\s—-]--|.[^\w\s—-]—)|(?=[^\w\s])|(?<!\S--)(?<=--)(?=[A-Z]))")
SHOUTED = re.compile(r"\b(?<!\w')[A-Z][A-Z']++(?:,? (?:[A-Z][A-Z']*+|\d+)\b)+|\b[A-Z]+'(?:S|T|D|M|LL|RE|VE)\b")
# Among capitals, these show a sentence and not a row of initials.
SHOUTED_WORD = re.compile(
    r"N'T\b|'(?:M|LL|RE|VE)\b|\b(?:IT|HE|SHE|THAT|WHAT|THERE|WHO|LET)'[SD]\b|\b(?:THE|WE|YOU|THEY|HE|SHE|NOT|NO|NEVER|"
    r"IS|ARE|WAS|WERE|WILL|HAS|HAVE|HAD|DO|DOES|DID|CANNOT|THIS|THAT|MY|YOUR|OUR|HIS|HER|THEIR)\b"
)
EDGE = re.compile(rf"(?m)^(?:[^\S\n]|[{''.join(BULLET)}] )+")
SPACES = re.compile(r"[^\S\n]{2,}|[^\S \n]")
LOOSE_PUNCTUATION = re.compile(r"\(\s*\)")
# Newswires put a ticker, or the name of a firm that has none, in angle brackets. A parser takes those for words.
ANGLED = re.compile(r"<(?<![^\s(]<)[A-Z][\w.&'-]*(?:,?\s[\w.&'-]+){0,7}>")
TICKER = re.compile(r"<[A-Z.]{1,8}>")
PARAGRAPH = re.compile(r"\S.*")


@lru_cache(100_000)
def mended(word: str) -> str:
    return ftfy.fix_text(word, FIXES)


def unshouted(words: str) -> str:
    """The tagger takes capitals for names, and the tokeniser does not find the *n't* of DON'T."""
    if SHOUTED_WORD.search(words):
        return re.sub(r"\bi\b", "I", words.lower())
    return words.replace("'S", "'s")


def clean(original: str) -> Edited:
    """With a paragraph, or an item, on each line."""
    text = Edited(original)
    text.substitute(re.compile("\r\n?"), "\n")
    remove_markup(text)
    text.apply(hyphen_edits(text.text))
    if not (text.text.isascii() and text.text.replace("\n", "").isprintable()):
        text.substitute(NON_ASCII_WORD, mended)
        for pattern, new in ((INVISIBLE, ""), (SKIN_TONES, ""), (EMOJI, " ")):
            text.substitute(pattern, new)
    text.substitute(ANGLED, lambda name: f"({name[1:-1]})" if TICKER.fullmatch(name) else name[1:-1])
    text.substitute(APOSTROPHE, "'")
    text.substitute(NOTE, "")
    if "://" in text.text or "www." in text.text:
        text.substitute(ADDRESS, "")
        text.substitute(LOOSE_PUNCTUATION, "")
    text.apply(unwrapping_edits(text.text))
    dashes = GLUED_DASH.finditer(text.text)
    text.apply((edge, edge, " ") for dash in dashes for edge in dash.span())
    text.substitute(SHOUTED, unshouted)
    text.substitute(EDGE, "")
    text.substitute(SPACES, " ")
    return text


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Those of a clean text, each with its offset. A very long one comes in parts."""
    for match in PARAGRAPH.finditer(text):
        for offset, part in parts(match[0], PARAGRAPH_CHARACTERS):
            if part.strip():
                yield match.start() + offset + len(part) - len(part.lstrip()), part.strip()
