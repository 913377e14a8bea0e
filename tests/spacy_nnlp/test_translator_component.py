"""The component and the commands, with our own translator and with other checkpoints."""

import json
import os

import ctranslate2
import pytest
import spacy
import torch
from sentencepiece import SentencePieceTrainer
from spacy.cli.train import train
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    BartConfig,
    MarianConfig,
    MarianTokenizer,
    T5Config,
    pipeline,
)

from hf_models import TranslationTask

SOURCE, TARGET = "The dog sees the cat.", "Der Hund sieht die Katze."
SMALL = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
QUESTION, ANSWER = "Has the child seen the bird?", "Hat das Kind den Vogel gesehen?"


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_bytes("\n".join(lines).encode())
        return tmp_path / name

    return write


def test_sentences_get_their_translations(trained_translator):
    doc = spacy.load(trained_translator)(f"{SOURCE} {QUESTION}\n\n{SOURCE} ")
    assert doc._.translation == f"{TARGET} {ANSWER}\n\n{TARGET} "
    assert [sentence._.translation for sentence in doc.sents] == [TARGET, ANSWER, TARGET]
    assert doc[1:4]._.translation is None


def test_sentences_that_are_already_set_are_kept(trained_translator):
    nlp = spacy.load(trained_translator)
    doc = nlp.make_doc(f"{SOURCE[:-1]} {QUESTION} {SOURCE}")
    doc[5].is_sent_start = True
    assert [one._.translation for one in nlp(doc).sents][1:] == [f"{ANSWER} {TARGET}"]


def test_apply(trained_translator, trained_ngram, nnlp, write):
    file = write("in.txt", SOURCE, "", f"{QUESTION}\r{SOURCE}")
    printed = nnlp("apply", trained_translator, file, "--set", "beams=1").stdout_bytes.decode()
    assert printed == f"{TARGET}\n\n{ANSWER}\r{TARGET}\n"
    options = "--format=jsonl", "--n-best=2", f"--set=language_model={trained_ngram}"
    first = json.loads(nnlp("apply", trained_translator, file, *options).stdout.splitlines()[0])
    assert len(first["alternatives"]) == 2
    lines = nnlp("apply", trained_translator, file, "--n-best=2").stdout.splitlines()
    assert lines[0].split("\t")[1] == TARGET


def test_the_heat_map(trained_translator, nnlp, write):
    file = write("in.txt", SOURCE, "<script>", "3.")
    page = nnlp("apply", trained_translator, file, "--format=html").stdout
    assert "<script>" not in page
    assert page.count("<table>") == 2
    row = page.split("<tr><th>▁Hund</th>")[1].split("</tr>")[0]
    weights = [float(cell.split('"')[0]) for cell in row.split('title="')[1:]]
    assert len(weights) == 7
    assert sum(weights) == pytest.approx(1, abs=0.04)


def test_evaluate(trained_translator, nnlp, write, assert_refused):
    files = write("a.en", SOURCE, QUESTION), "--target", write("a.de", TARGET, ANSWER)
    scores = json.loads(nnlp("evaluate", trained_translator, *files, "--json").stdout)
    assert scores == pytest.approx({"score": 100, "chrf": 100, "segments": 2})
    assert_refused(nnlp("evaluate", trained_translator, files[0]), "--target")


def test_export(trained_translator, nnlp, tmp_path, assert_refused):
    arguments = "export", trained_translator, "--to=ctranslate2", "--output"
    assert nnlp(*arguments, tmp_path / "out").exit_code == 0
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "out")
    pieces = tokenizer.convert_ids_to_tokens(tokenizer.encode(SOURCE))
    (result,) = ctranslate2.Translator(str(tmp_path / "out")).translate_batch([pieces])
    assert tokenizer.convert_tokens_to_string(result.hypotheses[0]) == TARGET
    assert_refused(nnlp(*arguments, tmp_path / "out"), "--overwrite")
    assert_refused(nnlp(*arguments, tmp_path, "--overwrite"), "no such model")


def test_bad_corpora_are_refused_before_training(nnlp, write, tmp_path, assert_refused):
    source, target = write("a.en", "a", "b", "c"), write("a.de", "a", "b")
    command = "train", "translator", source, "--output", tmp_path / "out"
    assert_refused(nnlp(*command, "--target", target), f"3 lines and {target} has 2")
    assert_refused(nnlp(*command), "--target")
    assert_refused(nnlp(*command, "--target", source, "--dev", source), "--dev-target")
    assert_refused(nnlp("train", "ngram", *command[2:], "--target", source), "for a translator")
    assert not list(tmp_path.glob("out*"))


def test_a_run_that_diverges_saves_nothing(nnlp, root, tmp_path):
    settings = (f"--set={one}" for one in ("learning_rate=1e30", "epochs=3", "encoder_layers=1"))
    result = nnlp(
        "train", "translator", root / "sample" / "dev.tsv", "--output", tmp_path / "out", *settings
    )
    assert "diverged" in result.stderr
    assert not (tmp_path / "out").exists()


def test_spacy_train(root, tiny_translator, tmp_path):
    overrides = {
        "paths.train": str(root / "sample" / "train.tsv"),
        "paths.dev": str(root / "sample" / "dev.tsv"),
        "vars.epochs": 25,
        "vars.batch_pairs": 40,
        "training.eval_frequency": 125,
        "training.optimizer.learning_rate": 0.02,
        "components.nnlp_translator.model.settings": tiny_translator,
    }
    train(root / "configs" / "translator.cfg", tmp_path, overrides=overrides)
    assert spacy.load(tmp_path / "model-best").meta["performance"]["bleu"] > 0.8


@pytest.mark.parametrize("architecture", ["t5", "bart"])
def test_other_checkpoints(architecture, trained_translator, nnlp, write, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(trained_translator / "nnlp_translator")
    ids = {
        "vocab_size": len(tokenizer),
        "pad_token_id": 0,
        "eos_token_id": 2,
        "decoder_start_token_id": 0,
    }
    config = {
        "t5": T5Config(d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, **ids),
        "bart": BartConfig(d_model=16, max_position_embeddings=24, **SMALL, **ids),
    }[architecture]
    TranslationTask(AutoModelForSeq2SeqLM.from_config(config), tokenizer).save_pretrained(tmp_path)

    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("nnlp_translator", config={"precision": "float32", "beams": 1})
    pipe.from_pretrained(tmp_path, prefix="Today ")
    nlp.to_disk(tmp_path / "saved")
    translate = pipeline("machine-translation", model=str(tmp_path), engine="generate", beams=1)
    expected = translate("dog", prefix="Today ")
    doc = spacy.load(tmp_path / "saved")("dog")
    assert doc._.translation == expected["translation_text"]
    assert doc._.translation_score == pytest.approx(expected["score"], abs=1e-3)
    assert translate("dog")["score"] != expected["score"]
    pipeline(translate.task, model=str(tmp_path), prefix="Has ").save_pretrained(tmp_path / "has")
    assert TranslationTask.from_pretrained(tmp_path / "has").prefix == "Has "
    assert "<table>" in nnlp("apply", tmp_path / "saved", write("a", "dog"), "--format=html").stdout


@pytest.mark.skipif("NNLP_HUB" not in os.environ, reason="NNLP_HUB is not set")
def test_t5_from_the_hub():
    nlp, prefix = spacy.blank("en"), "translate English to German: "
    nlp.add_pipe("nnlp_translator").from_pretrained("google-t5/t5-small", prefix=prefix)
    assert nlp("The house is old.\nThank you.")._.translation.startswith("Das Haus ist alt.\n")


def test_marian_with_its_own_tokenizer(tmp_path):
    texts, options = (
        [SOURCE, TARGET, QUESTION, ANSWER],
        {"hard_vocab_limit": False, "minloglevel": 2},
    )
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=tmp_path / "both", **options
    )
    lines = (tmp_path / "both.vocab").read_text(encoding="utf-8").splitlines()[3:]
    pieces = ["</s>", "<unk>", *(line.split("\t")[0] for line in lines), "<pad>"]
    (tmp_path / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    tokenizer = MarianTokenizer(
        *(str(tmp_path / n) for n in ("both.model", "both.model", "vocab.json"))
    )
    ids = dict.fromkeys(["pad_token_id", "decoder_start_token_id"], len(pieces) - 1)
    config = MarianConfig(
        vocab_size=len(pieces), d_model=32, dropout=0, eos_token_id=0, **SMALL, **ids
    )
    task = TranslationTask(AutoModelForSeq2SeqLM.from_config(config), tokenizer)
    batch = task.collator(list(task.training_set([{"source": SOURCE, "target": TARGET}])))
    optimizer = torch.optim.Adam(task.model.parameters(), 0.01)
    for _ in range(150):
        task.model(**batch).loss.backward()
        task.model.get_input_embeddings().weight.grad[-1] = 0  # Marian starts from zeros.
        optimizer.step()
        optimizer.zero_grad()
    for engine in ("auto", "generate"):
        assert task.predict([SOURCE], engine=engine)[0]["translation_text"] == TARGET
