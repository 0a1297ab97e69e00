"""Word files, PDFs, web pages, e-books, JSON and Parquet. Other libraries write them."""

import datetime
import json
import zipfile

import docx
import fpdf
import polars as pl
import pytest
from trees import summary

import caseframe
from caseframe import CaseframeError, Reading
from caseframe.io import converting, records
from caseframe.io.files import Source
from caseframe.io.inputs import find_files
from caseframe.report.html import build_page

TEXTS = ["The miller sold the horse", "The café closed its doors."]
EVENTS = "sell(subject=miller, object=horse) close(subject=café, object=door)"


def write_word(path):
    document = docx.Document()
    document.add_heading(TEXTS[0])
    paragraph = document.add_table(1, 1).cell(0, 0).paragraphs[0]
    paragraph.add_run(TEXTS[1][:11]).bold = True
    paragraph.add_run(TEXTS[1][11:])
    document.save(path)


def write_pdf(path, pages=(TEXTS,)):
    document = fpdf.FPDF()
    document.set_font("helvetica")
    for lines in pages:
        document.add_page()
        for line in lines:
            document.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    document.output(str(path))


def write_page(path):
    path.write_bytes(
        '<html><head><meta charset="windows-1252"><title>Dogs bite men</title><style>a {}</style></head><body>'
        f"<nav>Visit our shop</nav><h1>{TEXTS[0]}</h1><p>The <b>café</b>\nclosed its doors.<sup><a href=#>1</a></sup>"
        "<script>Cats eat fish.</script><!-- Birds eat seeds. -->".encode("cp1252")
    )


def write_epub(path):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("META-INF/container.xml", '<container xmlns="c"><rootfile full-path="O/p.opf"/></container>')
        items = '<manifest><item id="a" href="a%201.xhtml"/><item id="z" href="../z.xhtml"/></manifest>'
        book.writestr(
            "O/p.opf", f'<package xmlns="o">{items}<spine><itemref idref="z"/><itemref idref="a"/></spine></package>'
        )
        book.writestr("O/a 1.xhtml", f'<?xml version="1.0"?><html><body><p>{TEXTS[1]}</p></body></html>')
        book.writestr("z.xhtml", f"<html><body><p>{TEXTS[0]}</p></body></html>")


WRITERS = {
    "a.docx": write_word,
    "a.PDF": write_pdf,
    "a.html": write_page,
    "a.epub": write_epub,
    "a.json": lambda path: path.write_text(json.dumps([{"Text": text} for text in TEXTS], indent=2)),
    "strings.json": lambda path: path.write_text(json.dumps(TEXTS)),
    "lines.json": lambda path: path.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS)),
    "array.txt": lambda path: path.write_text(json.dumps([{"text": text} for text in TEXTS])),
    "a.parquet": lambda path: pl.DataFrame({"text": TEXTS, "blob": [b"\xff", b""]}).write_parquet(path),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_events(name, needs_parser, tmp_path):
    needs_parser("en")
    WRITERS[name](tmp_path / name)
    assert summary(caseframe.extract(tmp_path)) == EVENTS


def test_records_keep_their_metadata_and_places(needs_parser, tmp_path, monkeypatch):
    needs_parser("en")
    monkeypatch.setattr(records, "BLOCK_CHARACTERS", 7)
    (tmp_path / "a.json").write_text(json.dumps([{"text": text, "day": 1} for text in TEXTS], indent=1))
    pl.DataFrame({"text": [None, TEXTS[0]], "day": datetime.date(1999, 1, 2)}).write_parquet(tmp_path / "b.parquet")
    rows = caseframe.extract(tmp_path).filter(slot="subject")
    assert rows.select(pl.col("document").str.extract(r"(\w\.\w+:\d)$"), "line", "day").rows() == [
        ("a.json:1", 2, "1"),
        ("a.json:2", 6, "1"),
        ("b.parquet:2", 2, "1999-01-02"),
    ]


def test_a_pdf_loses_its_running_heads_and_page_numbers(tmp_path):
    bodies = [["The old govern-", "ment sold"], ["the mill", "and then"], ["the barn", "as well."]]
    write_pdf(tmp_path / "a.pdf", [["A History of Mills", *body, f"Page {n}"] for n, body in enumerate(bodies)])
    text = converting.document_text(Source.of(tmp_path / "a.pdf"))
    assert text.split("\n") == [line for body in bodies for line in body]


def test_a_scan_is_refused_or_skipped(needs_parser, tmp_path):
    needs_parser("en")
    write_pdf(tmp_path / "scan.pdf", [[]])
    write_word(tmp_path / "a.docx")
    with pytest.raises(CaseframeError, match=r"scan\.pdf: no text.*OCR.*--skip-bad"):
        caseframe.extract(tmp_path)
    assert summary(caseframe.extract(tmp_path, reading=Reading(skip_bad=True))) == EVENTS


def test_a_folder_passes_over_what_is_not_its_text(tmp_path, monkeypatch, caplog):
    (tmp_path / "book.txt").write_text(TEXTS[0])
    write_pdf(tmp_path / "book.pdf")
    write_word(tmp_path / "letter.docx")
    (tmp_path / "settings.json").write_text('{"size": 1}')
    build_page({}).save(tmp_path / "report.html")
    pl.DataFrame({"answer": 1, "score": 1, "match": 1, "frame": 1, "text": "a"}).write_parquet(tmp_path / "a.parquet")
    assert [path.name for path in find_files(tmp_path, Reading()).paths] == ["book.txt", "letter.docx"]
    monkeypatch.setattr(converting, "PACKAGES", ["no_such_package"])
    assert [path.name for path in find_files(tmp_path, Reading()).paths] == ["book.txt"]
    assert "caseframe[documents]" in caplog.text
    with pytest.raises(CaseframeError, match=r"needs an extra.*caseframe\[documents\]"):
        caseframe.extract(tmp_path / "letter.docx")
