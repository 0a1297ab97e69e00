import csv
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from caseframe import CaseframeError
from caseframe.corpus.output import check_output, write_table
from caseframe.corpus.tables import find_header
from caseframe.preferences.counts import count_table
from caseframe.preferences.stimuli import read_stimuli

ROWS = [("007", "eat", "NA"), ("1.50", "", "null")]
AS_SAVED = {
    "clean": "item,verb,object\n007,eat,NA\n1.50,,null\n",
    "Excel": "\ufeffitem;verb;object\r\n007;eat;NA\r\n;;\r\n1.50;;null\r\n;;\r\n",
    "tabs": "item\tverb\tobject\n007\teat\tNA\n1.50\t\tnull",
    "R": '"item","verb","object"\n"007","eat",NA\n1.50,"","null"\n',
    "title": 'Verb\nNorms, "second", 2027, draft\n\nItem, VERB ,Object\n\n007,eat,NA\n1.50,,null\n',
    "separator line": "sep=|\nitem|verb|object\n007|eat|NA\n1.50||null\n",
    "trailing separators": "item,verb,object\n007,eat,NA,,\n1.50,,null,\n",
    "old Mac": "item,verb,object\r007,eat,NA\r1.50,,null\r",
}


def read(content, folder, **columns):
    (folder / "a.csv").write_bytes(content.encode())
    return read_stimuli(folder / "a.csv", columns)


@pytest.mark.parametrize("kind", AS_SAVED)
def test_tables_as_people_save_them(kind, tmp_path):
    stimuli = read(AS_SAVED[kind], tmp_path)
    assert stimuli.table.rows() == ROWS
    assert stimuli.columns["verb"] == stimuli.table.columns[1]


@given(st.lists(st.tuples(*[st.text(' ab,;\t"\n#é=', max_size=5)] * 3), max_size=5), st.sampled_from(",;\t"))
def test_cells_agree_with_the_csv_module_and_are_written_back(tmp_path, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows([("verb", "object", "^a.*$"), *rows])
    table = read(text.getvalue(), tmp_path).table
    assert table.rows() == [row for row in rows if "".join(row).strip()]
    write_table(table, tmp_path / "b.tsv", verbatim=table.columns)
    with (tmp_path / "b.tsv").open(encoding="utf-8", newline="") as file:
        assert list(map(tuple, csv.reader(file, delimiter="\t"))) == [tuple(table.columns), *table.rows()]


def test_quotes_in_a_plain_tsv_are_text(tmp_path):
    rows = [("say", '"Hi," she said'), ("buy", '5" nail'), ("open", '"never closed'), ("eat", "rice")]
    stimuli = read("verb\tobject\n" + "".join("\t".join(row) + "\n" for row in rows), tmp_path)
    assert stimuli.table.rows() == rows
    assert stimuli.lines.to_list() == [2, 3, 4, 5]


def test_columns_can_be_chosen_and_left_out(tmp_path):
    stimuli = read("Subject,V,noun\n1,eat,rice\n", tmp_path, verb="v", object="Noun", subject="")
    assert {slot: name for slot, name in stimuli.columns.items() if name} == {"verb": "V", "object": "noun"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Item,V,N\n1,eat,rice\n", "no column that names a slot.*Found: Item, V, N"),
        ("verb,object,Object\neat,a,b\n", "2 columns named object"),
        ("verb,object\neat,rice\neat,rice,cake\n", "line 3: 3 cells"),
        ("\n", "is empty"),
    ],
)
def test_faults_are_named(content, message, tmp_path):
    with pytest.raises(CaseframeError, match=message):
        read(content, tmp_path)


def test_corpus_text_is_never_written_as_a_formula(tmp_path):
    table = pl.DataFrame({"=word": ["=1+1", "@a", "-a", "+a", "-1.5", "-", "a=b"], "number": [-1.5] * 7})
    write_table(table, tmp_path / "a.csv")
    written = pl.read_csv(tmp_path / "a.csv")
    assert written["'=word"].to_list() == ["'=1+1", "'@a", "'-a", "'+a", "-1.5", "-", "a=b"]
    assert written["number"].to_list() == [-1.5] * 7


def test_outputs_that_would_fail_or_harm_are_refused(tmp_path):
    (tmp_path / "a.csv").touch()
    for name, message in (("a.csv", "also an input"), ("a.xlsx", "ends in .csv"), ("b/a.csv", "does not exist")):
        with pytest.raises(CaseframeError, match=message):
            check_output(tmp_path / name, [tmp_path / "a.csv"])


@pytest.mark.parametrize(
    ("cell", "count"), [("1e+05", 100_000), ("12.0", 12), ("1.000", None), ("３", None), ("nan", None)]
)
def test_counts_as_programs_write_them(tmp_path, cell, count):
    (tmp_path / "a.csv").write_text(f"verb,object,count\neat,bread,{cell}\n", encoding="utf-8")
    header = find_header(tmp_path / "a.csv", ["verb", "object"])
    if count is None:
        with pytest.raises(CaseframeError, match="line 2: the count"):
            count_table(header, {})
    else:
        assert count_table(header, {})["count"].to_list() == [count]
