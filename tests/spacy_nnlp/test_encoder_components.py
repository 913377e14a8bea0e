import json
import shutil

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import DocBin
from spacy.training import Example
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from hf_models import InputError
from spacy_nnlp.head_corpora import textcat_corpus

TEXTS = ["Dogs bark.", "", "\n\n", "Anna  met\nOmar."]


@pytest.fixture(scope="module")
def ner_on_roberta(train_on_sample, checkpoints, tmp_path_factory):
    """Its encoder's folder is gone."""
    copy = shutil.copytree(checkpoints["roberta"], tmp_path_factory.mktemp("copy") / "encoder")
    settings = f"--set=encoder={copy}", "--set=epochs=40", "--set=batch_words=80"
    folder = train_on_sample("ner", "iob2", *settings)
    shutil.rmtree(copy)
    return folder


@pytest.fixture(scope="module")
def plain_ner(checkpoints, tmp_path_factory):
    """A checkpoint that tags the first piece of "Anna" and of "Omar", and nothing else."""
    folder, labels = tmp_path_factory.mktemp("plain"), dict(enumerate(["B-PER", "I-PER", "O"]))
    tokenizer = AutoTokenizer.from_pretrained(checkpoints["roberta"])
    model = AutoModelForTokenClassification.from_pretrained(checkpoints["roberta"], id2label=labels)
    ids = torch.randint(len(tokenizer), (16, 40))
    names = [tokenizer(f" {name}").input_ids[1] for name in ("Anna", "Omar")]
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(120):
        ids.random_(5, len(tokenizer))
        ids[torch.rand(ids.shape) < 0.1], ids[torch.rand(ids.shape) < 0.1] = names
        model(ids, labels=2 * ~torch.isin(ids, torch.tensor(names))).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return folder


@pytest.mark.parametrize("kind", ["elmo", "cove", "bert", "xlm"])
def test_each_encoder_feeds_the_tagger(kind, pretrained, train_on_sample):
    folder = train_on_sample(
        "tagger", "conllu", f"--set=encoder={pretrained(kind)}", "--set=epochs=8"
    )
    nlp, tag = spacy.load(folder), pipeline("sequence-tagging", model=str(folder / "nnlp_tagger"))
    assert nlp.meta["performance"]["pos_acc"] > 0.7
    assert list(map(nlp.get_pipe("nnlp_tagger").annotations, nlp.pipe(TEXTS))) == tag(TEXTS)


def test_a_word_of_many_pieces_has_one_label(ner_on_roberta):
    task = spacy.load(ner_on_roberta).get_pipe("nnlp_ner").task
    sentence = {"words": ["Xqzwvkj", "\u200b", "left"], "ner": ["B-PER", "O", "O"]}
    batch = task.collator([task.encode(sentence)])
    assert batch["piece_ids"].shape[1] > batch["labels"].shape[1] == 3
    emissions, lengths = task.emissions([sentence["words"]])
    expected = task.model.summed_loss(emissions, lengths, batch["labels"][0]) / 3
    torch.testing.assert_close(task.model(**batch).loss, expected)


@pytest.mark.parametrize("model", ["ner_on_roberta", "plain_ner"])
@pytest.mark.parametrize("gap", ["\n" * 1000, " left the city and then" * 200 + " "])
def test_names_are_found_on_both_sides_of_a_long_gap(model, gap, request):
    folder, nlp = request.getfixturevalue(model), spacy.blank("en")
    nlp.add_pipe("nnlp_ner").from_pretrained(
        folder if model == "plain_ner" else folder / "nnlp_ner"
    )
    doc = nlp(f"Anna left.{gap}Omar left.")
    assert (doc.ents[0].text, doc.ents[-1].text) == ("Anna", "Omar")
    assert all(0 < entity._.confidence <= 1 for entity in doc.ents)


def test_a_plain_checkpoint_keeps_earlier_entities_and_is_saved(plain_ner, nnlp, root, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Anna"}])
    nlp.add_pipe("nnlp_ner").from_pretrained(plain_ner)
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(TEXTS[1:]))
    assert [(e.text, e.label_) for d in docs for e in d.ents] == [("Anna", "ORG"), ("Omar", "PER")]
    assert "PER" in nnlp("evaluate", tmp_path, root / "sample" / "dev.iob2").stdout
    with pytest.raises(InputError, match="cannot learn"):
        nlp.update([Example.from_dict(nlp.make_doc("Anna"), {"entities": ["U-PER"]})])


@pytest.mark.parametrize("is_frozen", [False, True])
@pytest.mark.parametrize("kind", ["roberta", "elmo"])
def test_spacy_s_tagger_listens_to_it(kind, is_frozen, checkpoints, trained_elmo, tmp_path):
    nlp = spacy.blank("en")
    encoder = nlp.add_pipe("nnlp_encoder").from_pretrained(checkpoints.get(kind, trained_elmo))
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": encoder.task.width}
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}}
    )
    gold = {"dogs \n bark": ["N", "S", "V"], "the old cat": ["D", "A", "N"]}
    examples = [Example.from_dict(nlp.make_doc(t), {"tags": tags}) for t, tags in gold.items()]
    optimizer, before = nlp.initialize(lambda: examples), encoder(nlp.make_doc("dogs")).tensor
    optimizer.learn_rate, frozen = 0.03, ["nnlp_encoder"] * is_frozen
    for _ in range(40):
        nlp.update(examples, sgd=optimizer, exclude=frozen, annotates=frozen)
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    assert [token.tag_ for token in nlp("the old cat")] == ["D", "A", "N"]
    assert np.allclose(nlp("dogs").tensor, before, atol=1e-3) == is_frozen


def test_a_classifier_trains_on_docs(nnlp, head_files, tiny_options, tmp_path):
    docs = [
        example.reference for example in textcat_corpus(head_files["textcat"])(spacy.blank("en"))
    ]
    DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    nnlp("train", "textcat", tmp_path / "a.spacy", "--output", tmp_path / "out", *tiny_options)
    scores = json.loads(nnlp("evaluate", tmp_path / "out", head_files["textcat"], "--json").stdout)
    assert (scores["texts"], scores["score"] > 95) == (120, True)


@pytest.mark.parametrize(
    ("kind", "start"), [("textcat", "paris\t"), ("qa", "Omar\t"), ("choice", "")]
)
def test_the_commands_on_heads(kind, start, nnlp, head_files, request):
    folder, file = request.getfixturevalue(f"trained_{kind}"), head_files[kind]
    assert json.loads(nnlp("evaluate", folder, file, "--json").stdout)["score"] > 95
    lines = nnlp("apply", folder, file).stdout.splitlines()
    assert len(lines) == 120
    assert any(line.startswith(start) for line in lines)
    rows = list(map(json.loads, nnlp("apply", folder, file, "--format=jsonl").stdout.splitlines()))
    assert [str(row.get("answer", row.get("label"))) for row in rows] == [
        line.split("\t")[0] for line in lines
    ]


def test_apply_prints_a_vector_for_each_word(nnlp, trained_elmo, tmp_path):
    (tmp_path / "a.txt").write_text("Dogs  bark.\n\n")
    output = nnlp("apply", trained_elmo, tmp_path / "a.txt", "--format=jsonl").stdout
    first, empty = map(json.loads, output.splitlines())
    expected = spacy.load(trained_elmo)("Dogs bark.").tensor
    np.testing.assert_allclose(first["tensor"], expected, atol=1e-4)
    assert (first["tokens"], empty["tensor"]) == (["Dogs", "bark", "."], [])


@pytest.mark.parametrize(
    ("kind", "setting", "message"),
    [
        ("qa", "epochs=1", "needs a pretrained encoder"),
        ("textcat", "tuning=full", "tuning needs an encoder"),
        ("textcat", "encoder={empty}", "Cannot open"),
        ("choice", "encoder={elmo}", "cannot do this job"),
    ],
)
def test_refusals(kind, setting, message, nnlp, head_files, trained_elmo, assert_refused, tmp_path):
    option = "--set=" + setting.format(empty=tmp_path, elmo=trained_elmo)
    assert_refused(
        nnlp("train", kind, head_files[kind], "--output", tmp_path / "a", option), message
    )


def test_answers_in_bulk_equal_those_one_by_one(trained_qa):
    nlp = spacy.load(trained_qa)
    pairs = [("tea Anna milk", "Who?"), ("", "Who?"), ("Omar king", "Who naps?")]
    found = nlp.get_pipe("nnlp_qa").answers(nlp.pipe(pairs, as_tuples=True))
    assert list(map(str, found)) == [str(nlp(text)._.answer(question)) for text, question in pairs]
