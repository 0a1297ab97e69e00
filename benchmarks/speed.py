"""Time caseframe beside its peers, in one run.

    python benchmarks/speed.py DATA [--cores N] [--only PART ...]

DATA holds wikipedia/prose-*.conllu.xz, wikipedia/raw.jsonl.xz and novels/. The sides take turns, and each
figure is the best of several tries, since a shared machine only ever slows a run down.
"""

import argparse
import itertools
import json
import lzma
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

VERBS, OBJECTS, BATCH = 7_000, 30_000, 1_000
COMMAND = Path(sys.executable).with_name("caseframe")


def rate(count, work):
    """A function that does the work, and gives the items per second."""

    def measure():
        start = time.perf_counter()
        work()
        return count / (time.perf_counter() - start)

    return measure


def compare(job, unit, ours, peers, tries=5):
    sides = ours | peers
    best = dict.fromkeys(sides, 0.0)
    for _, (name, measure) in itertools.product(range(tries), sides.items()):
        best[name] = max(best[name], measure())
    for name, peer in itertools.product(ours, peers):
        ratio = best[name] / best[peer]
        print(
            f"| {job}, {name} | {best[name]:,.2f} {unit}/s | {peer} | {best[peer]:,.2f} | {ratio:,.2f}× |", flush=True
        )


def zipf_pairs(count):
    import polars as pl
    import torch_peers

    verbs, objects = (torch_peers.zipf(words, count).numpy() for words in (VERBS, OBJECTS))
    return pl.DataFrame({"verb": verbs, "object": objects}).select(pl.all().cast(pl.String))


def untrained(method):
    """A model of the paper's size."""
    import polars as pl

    from caseframe import PreferenceSettings
    from caseframe.models.preferences.counts import count_tuples
    from caseframe.models.preferences.training import train_preferences

    every = pl.select(verb=pl.int_range(OBJECTS) % VERBS, object=pl.int_range(OBJECTS)).cast(pl.String)
    counts = count_tuples(pl.concat([every, zipf_pairs(1_000_000)]).with_columns(count=1), "generated")
    return train_preferences(counts, PreferenceSettings(method=method, passes=0, min_count=1))


def pykeen_rate(batches=100):
    import numpy as np
    import torch
    import torch_peers
    from pykeen.models import ERMLP
    from pykeen.training import SLCWATrainingLoop
    from pykeen.triples import CoreTriplesFactory

    verbs, objects = (torch_peers.zipf(words, batches * BATCH) for words in (VERBS, OBJECTS))
    triples = torch.stack([verbs, torch.zeros_like(verbs), objects + VERBS], 1)
    factory = CoreTriplesFactory(triples, num_entities=VERBS + OBJECTS, num_relations=1)
    model = ERMLP(triples_factory=factory, embedding_dim=50, hidden_dim=100, loss="marginranking", random_seed=0)
    loop = SLCWATrainingLoop(model=model, triples_factory=factory, automatic_memory_optimization=False)
    options = {"num_epochs": 1, "batch_size": BATCH, "use_tqdm": False, "pin_memory": False}
    return rate(batches * BATCH, lambda: np.sum(loop.train(factory, **options)))()


def training(data):
    from functools import partial

    import numpy as np
    import torch_peers

    from caseframe.learning.loop import Trainer
    from caseframe.models.preferences.batches import draw_batches
    from caseframe.models.preferences.methods import network_training as paper
    from caseframe.models.preferences.task import Task
    from caseframe.models.preferences.training import NO_WORDS

    model, random, count = untrained("paper"), np.random.default_rng(0), 300 * BATCH
    task = Task(model.lexicon, model.tuples.collect(), model.settings, 50, 1, random, NO_WORDS)
    trainer = Trainer(paper.margin_loss, paper.initial_parameters(task), paper.OPTIMISER)

    def one_pass():
        list(
            trainer.run(
                draw_batches(task.examples, count, BATCH, partial(paper.make_batch, task.lexicon, random), random)
            )
        )
        trainer.parameters()

    peers = {
        "sparse PyTorch": partial(torch_peers.training_rate, sparse=True),
        "plain PyTorch": partial(torch_peers.training_rate, sparse=False, batches=100),
        "PyKEEN ERMLP": pykeen_rate,
    }
    compare("Training", "pairs", {"`paper`": rate(count, one_pass)}, peers)


def paper_size(data):
    """Ten whole passes over 1.9M types that stand for 70M tokens, compiling included."""
    from functools import partial

    import numpy as np
    import polars as pl
    import torch_peers

    from caseframe.learning.loop import Trainer, fit
    from caseframe.models.preferences.batches import draw_batches
    from caseframe.models.preferences.counts import count_tuples
    from caseframe.models.preferences.methods import network_training as paper
    from caseframe.models.preferences.task import Task
    from caseframe.models.preferences.training import NO_WORDS

    types, model, random = 1_900_000, untrained("paper"), np.random.default_rng(0)
    counts = zipf_pairs(8_000_000).group_by(pl.all()).len("count").top_k(types, by="count")
    counts = counts.with_columns((70e6 * pl.col("count") / pl.col("count").sum()).round())
    assert counts.height == types
    task = Task(
        model.lexicon, model.lexicon.encode(count_tuples(counts, "generated")), model.settings, 50, 10, random, NO_WORDS
    )

    def ten_passes():
        trainer, make = (
            Trainer(paper.margin_loss, paper.initial_parameters(task), paper.OPTIMISER),
            partial(paper.make_batch, task.lexicon, random),
        )
        fit(trainer, lambda _: draw_batches(task.examples, types, BATCH, make, random), None, 10)
        trainer.parameters()

    peers = {"sparse PyTorch, part of a pass": partial(torch_peers.training_rate, sparse=True)}
    compare("Ten passes at the paper's size", "pairs", {"`paper`": rate(10 * types, ten_passes)}, peers, tries=1)


def scoring(data):
    import torch
    import torch_peers

    count, ours = 3_000_000, {}
    table, models = zipf_pairs(count), {method: untrained(method) for method in ("paper", "product")}
    for method, model in models.items():
        ids = {column.name: model.look_up(column)[0].to_numpy() for column in table}
        ours[f"`{method}`, ids"] = rate(count, lambda model=model, ids=ids: model.scorer.score(ids))
    ours["`product`, `score(table)` of words"] = rate(count, lambda: models["product"].score(table))
    compare("Scoring", "pairs", ours, {"plain PyTorch, ids": torch_peers.scoring_rate})

    network, candidates, verbs = torch_peers.Network(sparse=False), torch.arange(OBJECTS), range(100)

    @torch.inference_mode()
    def peer():
        for verb in verbs:
            network(torch.full_like(candidates, verb), candidates)[:, 0].topk(20)

    ours = {
        f"`{method}`, `rank()`": rate(100, lambda model=model: [model.rank("object", verb=str(v)) for v in verbs])
        for method, model in models.items()
    }
    compare("Ranking 30,000", "queries", ours, {"plain PyTorch": rate(100, peer)})


def language_model(data):
    import numpy as np
    import polars as pl
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    import caseframe

    english, random, count = caseframe.load().preferences, np.random.default_rng(0), 3_000_000
    words = {slot: english.rank(slot, top=3_000)[slot] for slot in ("subject", "verb", "object")}
    table = pl.DataFrame({slot: column.gather(random.integers(3_000, size=count)) for slot, column in words.items()})
    tokenizer, model = (kind.from_pretrained("openai-community/gpt2") for kind in (AutoTokenizer, AutoModelForCausalLM))
    tokenizer.pad_token = tokenizer.eos_token

    @torch.inference_mode()
    def peer():
        for part in table.head(128).iter_slices(32):
            batch = tokenizer([f"The {s} {v} the {o}." for s, v, o in part.rows()], padding=True, return_tensors="pt")
            logs = model(**batch).logits[:, :-1].log_softmax(-1).gather(2, batch["input_ids"][:, 1:, None])
            (logs[..., 0] * batch["attention_mask"][:, 1:]).sum(1)

    ours = {"`english`, `score(table)` of words": rate(count, lambda: english.score(table))}
    compare("Scoring triples", "tuples", ours, {"GPT-2": rate(128, peer)}, tries=3)


def reading(data):
    import conllu

    import caseframe

    with TemporaryDirectory() as scratch:
        packed, plain = data / "wikipedia/prose-07.conllu.xz", Path(scratch, "shard.conllu")
        plain.write_bytes(lzma.decompress(packed.read_bytes()))
        tokens = sum(line[0].isdigit() for line in plain.read_text(encoding="utf-8").split("\n") if line)

        def peer():
            with plain.open(encoding="utf-8") as file:
                for _ in conllu.parse_incr(file):
                    pass

        ours = {
            name: rate(tokens, lambda path=path: caseframe.extract(path, Path(scratch, "events.parquet")))
            for name, path in (("plain", plain), (".xz", packed))
        }
        compare("CoNLL-U to events", "tokens", ours, {"`conllu`, reading only": rate(tokens, peer)}, tries=3)


def labelling(data):
    import caseframe

    roles = caseframe.load().roles
    with TemporaryDirectory() as scratch:
        shard = Path(scratch, "shard.conllu")
        shard.write_bytes(lzma.decompress((data / "wikipedia/prose-07.conllu.xz").read_bytes()))
        ours = {
            f"to {ending}": rate(1, lambda ending=ending: roles.label_files(shard, Path(scratch, "out" + ending)))
            for ending in (".parquet", ".conllu")
        }
        peer = rate(1, lambda: caseframe.extract(shard, Path(scratch, "events.parquet")))
        compare("Labelling roles", "shards", ours, {"`extract`": peer}, tries=3)


def role_training(data):
    import numpy as np
    import polars as pl
    import torch_roles

    import caseframe
    from caseframe.annotation.instances import numbered
    from caseframe.learning import reconstruction_training as framework
    from caseframe.models.roles import induction

    settings, random = caseframe.RoleSettings(passes=0), np.random.default_rng(0)
    model = caseframe.learn(data / "wikipedia/prose-07.conllu.xz", only="roles", roles=settings)
    table = numbered(pl.concat(map(model.roles.label_instances, model.corpus)))
    objective, schedule = induction.PAPER, induction.PAPER_SCHEDULE
    prior = np.zeros((table.height, len(induction.PAPER_ROLES)))
    initial = framework.initial_model(objective, table, prior.shape[1], None, schedule.min_count, random)
    batches = list(framework.draw_batches(*framework.encode(initial, table, prior, None), schedule.batch, random))
    trainer = framework.make_trainer(objective, initial, schedule)
    peer = torch_roles.trainer(objective, initial.weights)

    def ours():
        list(trainer.run(batches[:160]))
        trainer.state.parameters.tables["features"].block_until_ready()

    peers = {"plain PyTorch": rate(8 * schedule.batch, lambda: peer(batches[:8]))}
    compare("Training roles", "arguments", {"`paper`": rate(160 * schedule.batch, ours)}, peers, tries=3)


def relations(data):
    import numpy as np
    import relation_tables
    import torch_relations

    import caseframe
    from caseframe.learning import reconstruction_training as framework
    from caseframe.models.relations import networks
    from caseframe.models.relations.features import read_fields

    settings, random = caseframe.RelationSettings(relations=16), np.random.default_rng(0)
    model = caseframe.learn(data / "relations/fewrel-wiki.jsonl.xz", only="relations", relations=settings)
    text = relation_tables.given_pairs(model.corpus)
    pairs, objective = text.pairs, networks.objective_of(caseframe.RelationSettings(method="hybrid"))
    table = networks.with_negatives(networks.item_table(read_fields(pairs, text.tokens), len(pairs)), random)
    initial, schedule = (
        framework.initial_model(objective, table, 100, None, 2, random),
        framework.Schedule(passes=1, batch=256),
    )
    encoded = framework.encode(initial, table, np.zeros((len(pairs), 100)), None)
    batches = [batch for _ in range(4) for batch in framework.draw_batches(*encoded, schedule.batch, random)]
    trainer = framework.make_trainer(objective, initial, schedule, ("features", "entities"))
    peer, count = torch_relations.trainer(objective, initial.weights), len(batches) * schedule.batch
    ours = {"`hybrid`": rate(count, lambda: (list(trainer.run(batches)), trainer.parameters()))}
    compare("Training 100 relations", "pairs", ours, {"plain PyTorch": rate(count, lambda: peer(batches))}, tries=3)

    few = text.only(pairs["sentence"][::40])
    ours = {"default": rate(len(pairs), lambda: model.relations.label_pairs(text))}
    peers = {"PromptORE, BERT-base": rate(len(few.pairs), relation_tables.mask_vectors(few))}
    compare("Labelling parsed pairs", "pairs", ours, peers, tries=3)


BARE_SPACY = """
import json, sys, spacy
nlp = spacy.load(sys.argv[1], exclude=sys.argv[4:])
for _ in nlp.pipe((json.loads(line)["text"] for line in open(sys.argv[2])), n_process=int(sys.argv[3]), batch_size=32):
    pass
"""
WITH_ENTITIES = """
import sys, caseframe
caseframe.extract(sys.argv[1], sys.argv[2], reading=caseframe.Reading(entities=True))
"""


def process(*arguments, **environment):
    return lambda: subprocess.run(
        list(map(str, arguments)), check=True, capture_output=True, env=os.environ | environment
    )


def parsing(data):
    from caseframe.io.pipelines import find_pipeline

    with TemporaryDirectory() as scratch, lzma.open(data / "wikipedia/raw.jsonl.xz", "rt", encoding="utf-8") as file:
        lines, text = list(itertools.islice(file, 3_000)), Path(scratch, "raw.jsonl")
        text.write_text("".join(lines), encoding="utf-8")
        words, cores = sum(len(json.loads(line)["text"].split()) for line in lines), len(os.sched_getaffinity(0))
        events, bare = Path(scratch, "events.parquet"), (sys.executable, "-c", BARE_SPACY, find_pipeline(), text, cores)
        for name, ours, excluded in (
            ("command", (COMMAND, "extract", text, "-o", events), ["ner"]),
            ("with the tagger of entities", (sys.executable, "-c", WITH_ENTITIES, text, events), []),
        ):
            peer = {"bare spaCy": rate(words, process(*bare, *excluded, OMP_NUM_THREADS="1"))}
            compare("Text to events", "words", {name: rate(words, process(*ours))}, peer, tries=2)


def same_heads(data):
    """The share of spaCy's own tokens that have the same head here, after cleaning."""
    import spacy

    from caseframe.io.parser import parse
    from caseframe.io.pipelines import find_pipeline
    from caseframe.io.sentences import Piece

    with lzma.open(data / "wikipedia/raw.jsonl.xz", "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in itertools.islice(file, 1_000)]
    paragraphs = [own for text in texts for own in text.split("\n") if own.strip()]
    docs = spacy.load(find_pipeline(), exclude=["ner"]).pipe(paragraphs)
    theirs = {(str(n), token.idx, token.head.idx) for n, doc in enumerate(docs) for token in doc if not token.is_space}
    parsed = parse([Piece("", 1, own, str(n), record=True) for n, own in enumerate(paragraphs)], find_pipeline())
    rows = parsed.tokens.join(parsed.sentences, on="sentence", maintain_order="left")
    rows = rows.select("document", "start", "token", "head").rows()
    ours = {
        (own, start, rows[n + head - token][1] if head else start) for n, (own, start, token, head) in enumerate(rows)
    }
    print(f"| Heads as spaCy's | {len(ours & theirs) / len(theirs):.2%} of {len(theirs):,} | | | |", flush=True)


def novel(data):
    """Against spaCy's whole pipeline. Another novel has been learnt before, so that the code of `learn` is compiled."""
    from caseframe.io.pipelines import find_pipeline

    [book], [other] = (data.glob(f"novels/{number}_*") for number in (1342, 158))
    with TemporaryDirectory() as scratch:
        paragraphs = lzma.decompress(book.read_bytes()).decode().split("\n\n")
        text, learn = Path(scratch, "book.jsonl"), (COMMAND, "learn", "-o", Path(scratch, "model"), "--overwrite")
        text.write_text("".join(json.dumps({"text": " ".join(own.split())}) + "\n" for own in paragraphs))
        process(*learn, other)()
        bare = {
            n: (sys.executable, "-c", BARE_SPACY, find_pipeline(), text, n) for n in {1, len(os.sched_getaffinity(0))}
        }
        peers = {f"spaCy on {n} core(s)": rate(1, process(*own, OMP_NUM_THREADS="1")) for n, own in bare.items()}
        ours = {
            f"`{name}`": (COMMAND, name, book, "-o", Path(scratch, "a.parquet")) for name in ("extract", "entities")
        }
        ours = {name: rate(1, process(*own)) for name, own in (ours | {"`learn`": (*learn, book)}).items()}
        compare("A novel", "runs", ours, peers, tries=2)


def querying(data, model="english"):
    with TemporaryDirectory() as scratch:
        stimuli = Path(scratch, "stimuli.csv")
        stimuli.write_text("subject,verb,object\nchildren,drank,milk\npeople,wrote,books\n")
        queries = {"rank": ["object", "--verb", "drink"], "similar": ["--verb", "drink"], "score": [stimuli]}
        ours = {
            f"`{name}` on {Path(model).name}": rate(1, process(COMMAND, "prefs", name, *options, "--model", model))
            for name, options in queries.items()
        }
        floor = rate(1, process(sys.executable, "-c", "import numpy, polars"))
        compare("One query", "runs", ours, {"`import numpy, polars`": floor}, tries=10)


def time_and_memory(job, *command):
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"{job} failed")
    print(f"| {job} | {time.perf_counter() - start:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.2f} GB | | | |", flush=True)


def learning(data):
    with TemporaryDirectory() as scratch:
        shards = sorted(data.glob("wikipedia/prose-*.conllu.xz"))
        time_and_memory("`extract`", COMMAND, "extract", *shards, "-o", f"{scratch}/events.parquet")
        for part in ("frames", "prefs"):
            time_and_memory(f"`{part} train`", COMMAND, part, "train", *shards, "-o", f"{scratch}/wiki", "--overwrite")
        querying(data, f"{scratch}/wiki")


MILLION_PAIRS = """
import sys, caseframe, polars as pl
from pathlib import Path
from caseframe.io.inputs import find_files
from caseframe.annotation.corpus import Corpus
from caseframe.annotation.storing import build_corpus
from caseframe.annotation.tables import TABLES
from caseframe.models.relations.training import train_relations
reading = caseframe.Reading(entities=True)
corpus = build_corpus(find_files(sys.argv[1], reading), Path(sys.argv[2]), reading)
for table in TABLES:
    for path in corpus.files(table):
        rows = pl.read_parquet(path)
        for copy in range(1, 90):
            own = rows.with_columns(pl.col("sentence") + copy * corpus.about["sentences"])
            if table == "tokens":
                sign = pl.when(upos="PROPN").then(pl.lit(chr(1040 + copy))).otherwise(pl.lit(""))
                own = own.with_columns(pl.col("form", "lemma") + sign)
            own.write_parquet(path.with_name(f"{copy:02}-{path.name}"))
copied = Corpus(corpus.folder, corpus.about, checked=set(corpus.folder.glob("*/*")))
train_relations(copied, caseframe.RelationSettings(relations=100))
"""


def million_pairs(data):
    """FewRel is parsed once, and copied 90 times with its names respelt."""
    with TemporaryDirectory() as scratch:
        pairs = data / "relations/fewrel-wiki.jsonl.xz"
        time_and_memory("A million given pairs", sys.executable, "-c", MILLION_PAIRS, pairs, scratch)


def main():
    # A child's peak memory starts at its parent's, so `learning` runs before anything large is imported.
    parts = {
        p.__name__: p
        for p in (
            learning,
            million_pairs,
            querying,
            parsing,
            same_heads,
            novel,
            reading,
            labelling,
            training,
            paper_size,
            role_training,
            relations,
            scoring,
            language_model,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cores", type=int, default=1, help="how many cores each side may use")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    os.environ.setdefault("PJRT_NPROC", "1")  # As the command does.
    print("| Job | caseframe | Peer | Its speed | Ratio |\n|---|---|---|---|---|")
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
