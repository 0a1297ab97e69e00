"""Cleaning raw text, with offsets into the original, and quoting it as it was written."""

import json
import re
import textwrap

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from caseframe import Reading
from caseframe.annotation.reading import annotate_text
from caseframe.io import chunks, conllu, documents, jobs
from caseframe.io.cleaning import clean, paragraphs
from caseframe.io.editing import Edited
from caseframe.io.files import Source
from caseframe.io.gutenberg import without_boilerplate
from caseframe.io.quoting import spell_sentences
from caseframe.io.sentences import Piece


def cleaned(text):
    return " / ".join(paragraph for _, paragraph in paragraphs(clean(text).text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He _never_ loved _her_.", "He never loved her."),
        ("It was _un_likely, and _very\n\nodd_ too.", "It was unlikely, and very / odd too."),
        ("It **never** *deletes* [files](a.md), ![x](y.png) `rm` ~~or~~ data.", "It never deletes files, rm data."),
        ("# Title\nIt runs.\n\n- one\n- two\n\n> He said\n> so.", "Title / It runs. / one / two / He said so."),
        ("It runs.\n\n```py\nx = run(it)\n\ny\n```\nIt stops.", "It runs. / It stops."),
        ("It runs.\n\n~~~~~\n\nIt stops.", "It runs. / It stops."),
        ("---\ntitle: Dogs bite\n---\nIt runs.", "It runs."),
        ("| Who | What |\n|---|---|\n| Ann left | Bob came |", "Who / What / Ann left / Bob came"),
        ("    The miller sold\nthe horse.", "The miller sold the horse."),
        ("<p>It <b>never</b> runs</p><p>It stops.<script>a<b</script></p>", "It never runs / It stops."),
        ("It doesn&#39;t &amp; won&amp;#39;t.&lt;br /&gt;&lt;br /&gt;No.", "It doesn't & won't. / No."),
        ("She’s sure it doesn´t fit the 1990’s.", "She's sure it doesn't fit the 1990's."),
        ("It doesnâ€™t.", "It doesn't."),
        ("WE DON'T ACCEPT CHEQUES.", "we don't accept cheques."),
        ("I DON'T know NASA'S plan.", "I don't know NASA's plan."),
        ("The ﬁrm ﬁred the ofﬁcer at the cafe\u0301.", "The firm fired the officer at the café."),
        ("The gov\u00adern\u00ad\nment fell\u200b.", "The government fell."),
        ("The govern-\nment intro-\nduced a well-\nknown tax.", "The government introduced a well-known tax."),
        ("An anti-\nFrench mob came in-\ndeed.", "An anti-French mob came indeed."),
        ("He left.[1] She came[2, 3].[a][citation needed]", "He left. She came."),
        ('Stop!--he cried, "no"—and left.', 'Stop! -- he cried, "no" — and left.'),
        ("We won 🎉👍🏽 today https://t.co/a_b_c", "We won today"),
        ("It fell (www.example.org/a).", "It fell ."),
        ("One\r\n\r\nTwo\tand\u00a0 three.", "One / Two and three."),
        ("• Ann left\n• and Bob came.", "Ann left / and Bob came."),
    ],
)
def test_cleaning(text, expected):
    assert cleaned(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "“It is late,” she said—and left. ‘Quite so.’",
        "If a < b and c > d, then 2*3 = x_1 * y. Use <name> at AT&T; R&D.",
        "The US and the UK met NATO, IBM, BP and Sun® in 1999 [sic. or so].",
        "He [the king] ran--fast. Größe, naïve, 東京、１つ。",
    ],
)
def test_ordinary_prose_stays_as_it_is(text):
    assert cleaned(text) == text


PROSE = (
    "It was late when Mr. Brandt came down to the mill, and Clara Voss had already barred the door. He knocked twice. "
    "“Who is there?” she called, though she knew very well that nobody else in Oslo would cross the river after dark. "
    "I think he never forgave her."
)


@pytest.mark.parametrize("width", range(24, 130, 3))
def test_wrapped_prose_joins_at_any_width(width):
    assert cleaned(textwrap.fill(PROSE, width)) == PROSE


@pytest.mark.parametrize(
    "lines",
    [
        ["The storm hit the coast", "The farmers blocked the road", "The bank raised its rates"],
        ["The storm hit the coast", "The farmers blocked the road", "The bank raised its rates."],
        ["Ann sold the barn", "goats eat hay", "just got a new bike", "my aunt loves tea", "boats carry fish"],
        [
            "so tired. never again",
            "the train left without us and we are stuck in Leeds all night",
            "dogs rule",
            "ok.",
        ],
        [f"Council closes {n} more libraries as the city runs out of money" for n in range(5)],
        ["Chapter One", "The miller sold the horse to his neighbour."],
    ],
)
def test_items_stay_apart(lines):
    assert cleaned("\n".join(lines)) == " / ".join(lines)


def test_verse_and_ragged_sentences_join():
    assert cleaned("The wind came down,\nAnd took the\nRoof.") == "The wind came down, And took the Roof."
    assert "/" not in cleaned("The council\nclosed the library after a long and bitter fight\nlast week.")


@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3), st.integers(0, 3)), max_size=5), max_size=4))
def test_offsets_lead_back_through_any_edits(steps):
    """Every character of the original is different, and only digits are put in."""
    original = "".join(map(chr, range(0x4E00, 0x4E28)))
    text = Edited(original)
    for step in steps:
        edits, end = [], 0
        for gap, old, new in step:
            if end + gap + old <= len(text.text):
                edits.append((end + gap, end := end + gap + old, "0" * new))
        text.apply(edits)
    kept = np.array([n for n, character in enumerate(text.text) if character != "0"], int)
    starts, ends = text.original(kept, kept + 1)
    assert [original[a:b] for a, b in zip(starts, ends, strict=True)] == [text.text[n] for n in kept]


@given(
    st.lists(st.sampled_from([*"ab _*`\n\n#>-[]()<&;|~’é😀\r\t\\!", "```", "<p>", "&amp;", "DON'T", "--"]), max_size=40)
)
def test_any_text_keeps_its_words_in_order(parts):
    text = clean("".join(parts))
    words = np.array([match.span() for match in re.finditer(r"\S+", text.text)], int).reshape(-1, 2)
    starts, ends = text.original(*words.T)
    assert (starts < ends).all() and (starts[1:] >= ends[:-1]).all() and (ends <= len("".join(parts))).all()


def test_gutenberg_header_and_licence(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 200)
    mark, licence = "*** {} OF THIS PROJECT GUTENBERG EBOOK THE\nMILL ***\n\n", "You may copy it.\n\n" * 30
    book = f"A title.\n\n{mark.format('START')}Produced by Ann\nand Bob\n\nThe miller left.\n\n" + "He ran.\n\n" * 30
    book += f"End of Project Gutenberg's The Mill\n\n{mark.format('END')}{licence}"
    (tmp_path / "a.txt").write_text(book * 2)
    text = "".join(piece.text for piece in without_boilerplate(documents.read_plain(Source.of(tmp_path / "a.txt"))))
    assert cleaned(text).split(" / ") == ["The miller left.", *["He ran."] * 30] * 2
    assert (len(text), text.count("\n")) == (2 * len(book), 2 * book.count("\n"))


SENTENCES = ["_Never_ again, I DON’T think!--so she said.", "The ﬁrm doesn&#39;t sell [maps](a.md) in **Oslo**.[1]"]
SENTENCES += ["She’s bought a _horse_"]


def test_sentences_are_quoted_as_written(needs_parser):
    needs_parser("en")
    text = annotate_text(f"{SENTENCES[0]}\n\n{SENTENCES[1]} {SENTENCES[2]}\n\nThe govern-\nment\n  fell.", Reading())
    quoted = spell_sentences(text.tokens, text.sentences)
    assert " ".join(quoted).replace("! --", "!--") == " ".join([*SENTENCES, "The government fell."])
    rows = text.tokens.filter(form="firm").select("sentence", own="token")
    assert spell_sentences(text.tokens, rows, {"own": ("[", "]")})[0].startswith("The [ﬁrm] doesn")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl"])
def test_tokens_point_into_the_document(name, needs_parser, tmp_path, monkeypatch):
    needs_parser("en")
    monkeypatch.setattr(documents, "PIECE_CHARACTERS", 90)
    text = "\n\n".join(SENTENCES * 3)
    (tmp_path / name).write_text(text if name == "a.txt" else json.dumps({"text": text}), encoding="utf-8")
    [chunk] = chunks.read_chunks([Source.of(tmp_path / name)], Reading())
    tokens = jobs.read_chunk(chunk, Reading())[1].tokens
    found = {(form, text[start:end]) for form, start, end in tokens.select("form", "start", "end").rows()}
    changed = {("do", "DO"), ("n't", "N’T"), ("firm", "ﬁrm"), ("n't", "n&#39;t"), ("'s", "’s")}
    assert {pair for pair in found if pair[0] != pair[1]} == changed
    assert tokens.filter(form="horse")["line"].to_list() == ([5, 11, 17] if name == "a.txt" else [1] * 3)


@pytest.mark.parametrize(
    ("comment", "rows", "expected"),
    [
        ("", "1 I|2-3 don't SpaceAfter=No|2 do|3 n't|4 !", "I don't!"),
        ("", "1 fin|2-3 du|2 de|3 le|4 travail SpaceAfter=No|5 .", "fin du travail."),
        ("# text = I gotta go ( now)\n", "1 I|2 got|3 ta|4 go|5 (|6 now|7 )", "I gotta go ( now)"),
        ("", "1 I|2 do|3 n't|4 (|5 go|6 )|7 .", "I don't (go)."),
    ],
)
def test_conllu_is_quoted_as_written(comment, rows, expected):
    cells = [[*row.split(), "_"] for row in rows.split("|")]
    lines = "".join(f"{n}\t{form}\t_\tX\t_\t_\t0\troot\t_\t{misc}\n" for n, form, misc, *_ in cells)
    parsed = conllu.parse([Piece("a", 1, (comment + lines + "\n") * 2, "a", columns=conllu.COLUMNS)])
    assert spell_sentences(parsed.tokens, pl.DataFrame({"sentence": [0, 1]})).to_list() == [expected] * 2
