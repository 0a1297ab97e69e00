"""Every model reads the one annotation, whatever the input."""

import gc
import weakref

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from trees import to_conllu

import caseframe
from caseframe import CaseframeError, FrameSettings, Reading, RoleSettings
from caseframe.annotation.reading import each_table
from caseframe.io.inputs import find_files
from caseframe.syntax import recognition

ARGUMENT = ["sentence", "predicate_token", "argument_token"]
TOLD = {
    "spaCy": "Ann:NNP:2:nsubj told=tell:VBD:0:ROOT Bob:NNP:2:dobj that:IN:6:mark he:PRP:6:nsubj left:VBD:2:ccomp",
    "UD, iobj": "Ann:NNP:2:nsubj told=tell:VBD:0:root Bob:NNP:2:iobj that:IN:6:mark he:PRP:6:nsubj left:VBD:2:ccomp",
    "UD, obj": "Ann:NNP:2:nsubj told=tell:VBD:0:root Bob:NNP:2:obj that:IN:6:mark he:PRP:6:nsubj left:VBD:2:ccomp",
}
# The stance of `buy`.
STANCES = [
    ("stated", "Ann:NNP:2:nsubj bought=buy:VBD:0:root Acme:NNP:2:obj"),
    ("stated", "Ann:NNP:3:nsubj did=do:VBD:3:aux buy:VB:0:root Acme:NNP:3:obj"),
    ("stated", "Ann:NNP:2:nsubj managed=manage:VBD:0:root to:TO:4:mark buy:VB:2:xcomp Acme:NNP:4:obj"),
    ("possible", "Ann:NNP:3:nsubj may:MD:3:aux buy:VB:0:root Acme:NNP:3:obj"),
    ("possible", "Ann:NNP:3:nsubj may:MD:3:aux come:VB:0:root and:CC:5:cc buy:VB:3:conj Acme:NNP:5:obj"),
    ("possible", "Ann:NNP:3:nsubj may:MD:3:aux manage:VB:0:root to:TO:5:mark buy:VB:3:xcomp Acme:NNP:5:obj"),
    ("possible", "Ann:NNP:3:nsubj is=be:VBZ:3:aux going=go:VBG:0:root to:TO:5:mark buy:VB:3:xcomp Acme:NNP:5:obj"),
    ("intended", "Ann:NNP:2:nsubj wanted=want:VBD:0:root to:TO:4:mark buy:VB:2:xcomp Acme:NNP:4:obj"),
    ("intended", "Ann:NNP:2:nsubj saved=save:VBD:0:root to:TO:4:mark buy:VB:2:advcl Acme:NNP:4:obj"),
    (
        "denied",
        "Ann:NNP:3:nsubj never:RB:3:advmod managed=manage:VBD:0:root to:TO:5:mark buy:VB:3:xcomp Acme:NNP:5:obj",
    ),
]


def stored(path, table, **reading):
    reading = Reading(**reading)
    return pl.concat(each_table(find_files(path, reading), reading, lambda chunk: getattr(chunk, table), entities=True))


def written(folder, text, name="a.conllu"):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize("scheme", TOLD)
def test_who_is_told_is_the_recipient_to_every_command(scheme, tmp_path):
    path, english, reading = written(tmp_path, to_conllu(TOLD[scheme])), caseframe.load(), Reading(language="en")
    assert caseframe.extract(path, reading=reading).filter(argument="Bob")["slot"].to_list() == ["recipient"]
    for part in (english.roles, english.frames):
        assert part.label_files(path, reading=reading).filter(argument="Bob")["position"].to_list() == ["recipient"]


def test_an_object_beside_a_loose_clause_stays_an_object(tmp_path):
    tree = "Ann:NNP:2:nsubj sold=sell:VBD:0:ROOT mills=mill:NNS:2:dobj he:PRP:5:nsubj left:VBD:2:ccomp"
    path = written(tmp_path, to_conllu(tree))
    table = caseframe.load().roles.label_files(path, reading=Reading(language="en"))
    assert table.filter(argument="mill")["position"].to_list() == ["object"]


def test_roles_have_each_argument_of_the_events_in_its_slot(sample):
    events = caseframe.extract(sample).filter(pl.col("slot") != "adjective")
    both = events.join(caseframe.load().roles.label_files(sample), on=ARGUMENT)
    assert both.height == events.height > 200
    assert both["argument"].equals(both["argument_right"])
    core = both.filter(pl.col("slot").is_in(["subject", "object", "recipient", "oblique"]))
    assert core.select(pl.col("position").str.contains(pl.col("slot")).all()).item()


@pytest.mark.parametrize(("stance", "tree"), STANCES)
def test_one_stance_decides_what_happened(stance, tree, tmp_path):
    text = "".join(
        line.replace("\t_\n", "\tNER=B-ORG\n") if "\tNNP\t" in line else line
        for line in to_conllu(tree).splitlines(keepends=True)
    )
    path = written(tmp_path, text)
    for table in ("events", "instances"):
        assert set(stored(path, table, language="en").filter(predicate="buy")["stance"]) == {stance}
    facts = stored(path, "pairs", language="en").select("head", "link", "tail", "stance").rows()
    assert facts == [("Ann", "buy", "Acme", stance)]


def marked(name, cells="_\tARG0"):
    return (
        f"1\t{name}\t{name}\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\t{cells}\n"
        "2\tslept\tsleep\tVERB\tVBD\t_\t0\troot\t_\t_\tsleep.01\tV\n"
        "3\there\there\tADV\tRB\t_\t2\tadvmod\t_\t_\t_\t_\n\n"
    )


def test_marked_and_plain_files_are_read_side_by_side(sample, tmp_path):
    inputs = [written(tmp_path, marked("Ann")), written(tmp_path, sample.read_text(), "b.conllu")]
    model = caseframe.learn(inputs, only="roles", roles=RoleSettings(passes=0))
    [batch] = model.corpus.batches()
    for instances in (batch.instances, batch.revised(neutral=True).instances):
        assert instances.filter(sentence=0).select("argument", "label").rows() == [("Ann", "ARG0")]
        assert instances["sentence"].n_unique() == model.trained_on["sentences"]


@pytest.mark.slow
def test_a_labelled_file_is_read_as_the_input_is(sample, tmp_path):
    path = written(tmp_path, marked("Lizzy") * 3 + "1\tbroken\n\n" + marked("Ann", "_\t_\tARG1"))
    settings = {"only": "roles", "roles": RoleSettings(labelled=path, passes=0)}
    with pytest.raises(CaseframeError, match=r"a.conllu, line 13.*--skip-bad"):
        caseframe.learn(sample, **settings)
    roles = caseframe.learn(sample, reading=Reading(skip_bad=True, aliases={"Lizzy": "Elizabeth"}), **settings).roles
    words = roles.labellers[-1].stages[0].vocabularies["features"].by_template["word",]
    assert words["value"].to_list() == ["elizabeth"]


@pytest.mark.slow
def test_the_model_does_not_depend_on_the_workers(sample, tmp_path):
    for workers in (1, 3):
        settings = {"frames": FrameSettings(passes=2), "roles": RoleSettings(passes=2)}
        caseframe.learn(sample, tmp_path / str(workers) / "model", reading=Reading(workers=workers), **settings)
    one, three = ({p.relative_to(f): p.read_bytes() for p in f.rglob("*.*")} for f in sorted(tmp_path.iterdir()))
    assert len(one) > 15
    assert one == three


def test_a_chunks_trees_are_freed_without_the_collector(sample, monkeypatch):
    trees, tree = weakref.WeakSet(), recognition.Tree
    monkeypatch.setattr(recognition, "Tree", lambda *own: trees.add(made := tree(*own)) or made)
    gc.disable()
    try:
        assert stored(sample, "mentions").height and stored(sample, "instances").height
        assert not trees
    finally:
        gc.enable()


def test_a_stored_table_is_the_one_that_would_be_made(sample, sample_model):
    corpus = caseframe.load(sample_model).corpus
    for table in ("mentions", "instances", "events"):
        assert_frame_equal(corpus.scan(table).collect(), stored(sample, table))
