import csv
import io

import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import caseframe
from caseframe import CaseframeError
from caseframe.io.files import Source
from caseframe.io.headers import find_header
from caseframe.io.output import check_output, write_table
from caseframe.models.preferences.counts import count_table
from caseframe.models.preferences.slots import TUPLE_SLOTS
from caseframe.models.preferences.stimuli import read_stimuli

ROWS = [("007", "eat", "NA"), ("1.50", "", "null")]
AS_SAVED = {
    "clean": "item,verb,object\n007,eat,NA\n1.50,,null\n",
    "Excel": "\ufeffitem;verb;object\r\n007;eat;NA\r\n;;\r\n1.50;;null\r\n;;\r\n",
    "tabs": "item\tverb\tobject\n007\teat\tNA\n1.50\t\tnull",
    "R": '"item","verb","object"\n"007","eat",NA\n1.50,"","null"\n',
    "title": 'Verb\nNorms, "second", 2027, draft\n\nItem, VERB ,Object\n\n007,eat,NA\n1.50,,null\n',
    "separator line": "sep=|\nitem|verb|object\n007|eat|NA\n1.50||null\n",
    "trailing separators": "item,verb,object\n007,eat,NA,,\n1.50,,null,\n",
    "padded title": "Subject,P01,\nExported,2027-01-02,\nitem,verb,object\n007,eat,NA\n1.50,,null\n",
    "title as wide, set apart": "Norms, second, draft\n\nitem,verb,object\n007,eat,NA\n1.50,,null\n",
    "header of two lines": '"item\nnumber",verb,object\n007,eat,NA\n1.50,,null\n',
    "old Mac": "item,verb,object\r007,eat,NA\r1.50,,null\r",
}


def read(content, folder, **columns):
    (folder / "a.csv").write_bytes(content.encode())
    return read_stimuli(Source.of(folder / "a.csv"), columns)


@pytest.mark.parametrize("kind", AS_SAVED)
def test_tables_as_people_save_them(kind, tmp_path):
    stimuli = read(AS_SAVED[kind], tmp_path)
    assert stimuli.table.rows() == ROWS
    assert stimuli.columns["verb"] == stimuli.table.columns[1]


@given(st.lists(st.tuples(*[st.text(' ab,;\t"\n#é=', max_size=5)] * 3), max_size=5), st.sampled_from(",;\t"))
def test_cells_agree_with_the_csv_module_and_are_written_back(tmp_path, rows, separator):
    # In a TSV, quotes around both a tab and a line's end may be a quotation across rows.
    assume(separator != "\t" or not any("\t" in "".join(row) and "\n" in "".join(row) for row in rows))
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


@pytest.mark.parametrize(
    "rows",
    [
        [("1", '"The duke sold it.'), ("2", "He left."), ("3", 'She stayed."'), ("4", "Cats sleep.")],
        [('"Go', "a"), ('away"', "b")],
        [('"Go', 'away"')],
    ],
)
@pytest.mark.parametrize("blank", ["", "\n"])
def test_a_quotation_does_not_merge_the_rows_of_a_tsv(rows, blank, tmp_path):
    table = read("verb\tnote\n" + "".join("\t".join(row) + "\n" + blank for row in rows), tmp_path, object="").table
    assert table.rows() == rows


def test_a_quoted_cell_of_a_tsv_keeps_its_paragraphs(tmp_path):
    cell = "First.\n\tIndented.\n\nLast."
    assert read(f'verb\tobject\nsay\t"{cell}"\n', tmp_path).table.rows() == [("say", cell)]


@pytest.mark.parametrize(
    ("wanted", "content"),
    [
        (TUPLE_SLOTS, "item,verb,dobj,changed,probe\n1,drink,coffee,none,none\n2,drink,gravel,object,verb\n"),
        (TUPLE_SLOTS, "V,N,changed,probe\ndrink,gravel,object,verb\neat,apple,none,none\n"),
        (TUPLE_SLOTS, "id\ttext\n1\tIt rains.\n2\tA word is a noun, verb, adjective, or adverb.\n"),
        ((*TUPLE_SLOTS, "text"), "text\nIt rains.\nA word is a noun, verb, adjective, or adverb.\nIt snows.\n"),
        (["text"], "id,type,content\n1,text,It rains.\n2,image,\n"),
        (["text"], "name;type;content\n\nAnn;text;The duke sold it.\n\nBo;image;\n"),
        (["text"], ",type,content\n0,text,rain\n1,image,\n"),
        (["text"], "type,content\ntext,rain\ntext,snow\n"),
    ],
)
def test_a_row_of_data_is_never_the_header(wanted, content, tmp_path):
    (tmp_path / "a.csv").write_text(content)
    assert find_header(Source.of(tmp_path / "a.csv"), wanted).line == 1


@given(
    st.lists(
        st.tuples(*[st.sampled_from(["verb", "object", "Subject", "text", "eat", "a, noun", ""])] * 3), min_size=1
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["", "Norms\n", "Study 2, 2027\n\n"]),
)
def test_no_numbered_row_is_lost_whatever_it_says(tmp_path, rows, separator, title):
    rows = [(str(n), *row) for n, row in enumerate(rows)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("item", "verb", "x", "y"), *rows])
    assert read(title + text.getvalue(), tmp_path, object="").table.rows() == rows


@pytest.mark.parametrize(
    ("names", "advice"),
    [
        ("subject,verb,Objects", "--column object=Objects"),
        ("agent,verb,object", "--column subject=agent"),
        ("subject,verb,direct object", '--column "object=direct object"'),
        ("subject,verb,Indirect Object", '--column "recipient=Indirect Object"'),
        ("SubjectNoun,verb,objet", "--column subject=SubjectNoun --column object=objet"),
        ("subject,Verbs,object", "--column verb=Verbs"),
        ("subject,verb,instrument", "--column oblique=instrument"),
        ("first,verb,second", "--column object=second"),
        ("first,noun,adj", "--column adjective=adj"),
    ],
)
def test_a_near_miss_is_an_error_that_names_the_option(names, advice, tmp_path):
    with pytest.raises(CaseframeError, match=advice):
        read(f"{names}\nchef,slice,onion\n", tmp_path)
    with pytest.raises(CaseframeError, match=advice):
        caseframe.load().preferences.score(pl.read_csv(tmp_path / "a.csv"))
    with pytest.raises(CaseframeError, match=advice if ",verb," in names else "no column named"):
        caseframe.learn(tmp_path / "a.csv")


def test_columns_that_describe_a_slot_are_no_near_miss(tmp_path):
    names = "subj,subject_id,subject gender,project,condition,verb,object,object_lemma"
    columns = read(f"{names}\n7,P01,female,alpha,odd,eat,rice,rice\n", tmp_path).columns
    assert [slot for slot, name in columns.items() if name] == ["verb", "object"]


@pytest.mark.parametrize("cells", [("1", "2", "101"), ("P01", "P02", "P10"), ("sub-1", "S007", "ann")])
def test_participants_are_not_scored_as_subjects(cells, tmp_path):
    content = "subject,verb,object\n" + "".join(f"{cell},drink,tea\n" for cell in cells)
    with pytest.raises(CaseframeError, match=r"participants.*--column subject= "):
        read(content, tmp_path)
    assert [read(content, tmp_path, subject=name).columns["subject"] for name in ("", "subject")] == ["", "subject"]


def test_scoring_says_what_it_used_and_what_it_could_not_score(command, tmp_path):
    (tmp_path / "a.csv").write_text("V,object\ndrink,tea\ndrink,zorb\ndrink,-\n")
    said = command("prefs", "score", "a.csv", "--column", "verb=V").stderr
    assert "Used the columns 'V' as verb, object. 2 of 3 rows got no score. Unknown: zorb, -." in said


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
        ("verb,dobj\ndrink,tea\nobject,verb\neat,rice\n", "line 1 or line 3 may be the header"),
        ("Norms,second,draft\nitem,verb,object\n1,eat,rice\n", "If line 2 is the header, delete the lines above"),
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
    header = find_header(Source.of(tmp_path / "a.csv"), ["verb", "object"])
    if count is None:
        with pytest.raises(CaseframeError, match="line 2: the count"):
            count_table(header, {})
    else:
        assert count_table(header, {})["count"].to_list() == [count]
