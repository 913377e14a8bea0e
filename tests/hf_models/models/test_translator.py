import copy
import itertools
import logging

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    DataCollatorForSeq2Seq,
    Seq2SeqTrainer,
    Seq2SeqTrainingArguments,
    pipeline,
)

from hf_models import InputError, NgramTask, TranslationTask, metrics
from hf_models.models.translator.decoding import Decoding
from hf_models.models.translator.documents import Candidate, Part, describe, translate_parts
from hf_models.training.batches import Feed, Plan, RunBatches, even_cuts
from hf_models.training.checkpoints import step_of
from hf_models.training.progress import ProgressReport
from hf_models.training.translator import (
    TranslatorSettings,
    train_translator,
)

SOURCE, TARGET = "The dog sees the cat.", "Der Hund sieht die Katze."
# CTranslate2 shares out the chance of an empty translation among the other first pieces.
RENORMALISED = 1e-3
SHAPE = {"hidden_size": 64, "heads": 2, "inner_size": 32, "encoder_layers": 1, "dropout": 0}


@pytest.fixture(scope="module")
def pairs(root):
    return TranslationTask.read(root / "sample" / "dev.tsv")


@pytest.fixture(scope="module")
def folder(trained_translator):
    return str(trained_translator / "nnlp_translator")


@pytest.fixture(scope="module")
def translator(folder):
    return TranslationTask.from_pretrained(folder)


def texts_of(results):
    return [one["translation_text"] for one in results]


@pytest.mark.parametrize("threads", [1, 3])
def test_the_kernels_give_the_loss_and_gradients_of_plain_torch(pairs, threads):
    task = TranslationTask.build(pairs, **SHAPE)
    batch, results = task.collator(list(task.training_set(pairs * 2))), []
    batch["labels"][::3, 1] = -100
    torch.set_num_threads(threads)
    try:
        for is_training in (True, False):
            output = task.model.train(is_training)(**batch)
            assert (output.logits is None) == is_training
            results.append((output.loss, torch.autograd.grad(output.loss, task.model.parameters())))
    finally:
        torch.set_num_threads(1)
    torch.testing.assert_close(*results)


def test_generate_equals_a_loop_over_forward(folder, pairs):
    model, tokenizer = (
        kind.from_pretrained(folder) for kind in (AutoModelForSeq2SeqLM, AutoTokenizer)
    )
    sources = [pair["source"] for pair in pairs[:6]]
    batch = tokenizer(sources, padding=True, return_tensors="pt")
    for source, generated in zip(sources, model.generate(**batch, num_beams=1), strict=True):
        ids, inputs = [tokenizer.bos_token_id], tokenizer(source, return_tensors="pt")
        while ids[-1] != tokenizer.eos_token_id:
            logits = model(**inputs, decoder_input_ids=torch.tensor([ids])).logits
            ids.append(int(logits[0, -1].argmax()))
        assert generated[: len(ids)].tolist() == ids
    assert torch.equal(model.generate(**batch), model.generate(**batch, use_cache=False))


@pytest.mark.parametrize("beams", [1, 4])
def test_the_engines_agree(translator, pairs, beams):
    sources = [pair["source"] for pair in pairs]
    exact, plain, fast = (
        translator.predict(sources, beams=beams, length_penalty=1.5, **options)
        for options in ({"precision": "float32"}, {"engine": "generate"}, {})
    )
    assert texts_of(exact) == texts_of(plain) == texts_of(fast)
    assert [one["score"] for one in exact] == pytest.approx(
        [p["score"] for p in plain], abs=RENORMALISED
    )


def test_a_score_is_the_mean_logprob_of_the_pieces(translator):
    ((((_, _, candidates),),),) = translator.translate_parts([SOURCE], None, _options(n_best=4))
    assert len(candidates) > 1
    for _, score, _, source, ids in candidates:
        logits = translator.model(torch.tensor([source]), labels=torch.tensor([ids])).logits[0]
        assert logits.log_softmax(-1)[range(len(ids)), ids].mean().item() == pytest.approx(
            score, abs=RENORMALISED
        )


def _options(**options):
    return Decoding(precision="float32", length_penalty=1, **options)


def test_translating_leaves_the_weights_and_threads_alone(folder):
    task = TranslationTask.from_pretrained(folder)
    before = copy.deepcopy(task.model.state_dict())
    torch.set_num_threads(2)
    try:
        task.predict([SOURCE])
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(1)
    torch.testing.assert_close(task.model.state_dict(), before, rtol=0, atol=0)


def test_it_has_learnt(translator, pairs):
    assert translator.evaluate(pairs)["score"] > 90


def test_alone_equals_together(folder):
    translate = pipeline("machine-translation", model=folder)
    texts = ["3.", "the old dog sees the cat " * 10, "", SOURCE, "\n\n"]
    results = translate(texts, n_best=2)
    assert results == [translate(text, n_best=2) for text in texts]
    assert [texts_of(results)[i] for i in (0, 2, 3, 4)] == ["3.", "", TARGET, "\n\n"]


def test_documents_keep_their_line_breaks(translator):
    document = " {0}  {0}" + "\n" * 1000 + "{0}\r\n---\n"
    (found,) = translator.predict([document.format(SOURCE)])
    assert found["translation_text"] == document.format(TARGET)
    assert [(one["start"], one["end"]) for one in found["sentences"][:2]] == [(1, 22), (24, 45)]


@pytest.mark.parametrize(
    "text", ["the dog sees the cat, " * 1000, "dog" * 3000], ids=["words", "one"]
)
def test_all_of_a_long_sentence_reaches_the_model(translator, text):
    ((parts,),) = translator.translate_parts([text], None, _options(beams=1))
    assert "".join(text[start:end] for start, end, _ in parts).replace(" ", "") == text.replace(
        " ", ""
    )
    assert max(len(part.candidates[0].source_ids) for part in parts) <= 32


def test_an_unfinished_translation_is_made_again_in_halves(caplog):
    def shout(sources):
        return [[Candidate(s.upper(), 0, len(s.split()) < 3 and "x" not in s)] for s in sources]

    text = "a b c d e x"
    (sentences,) = translate_parts([text], [None], shout)
    assert describe(text, sentences, 0)["translation_text"] == text.upper()
    assert "without end for 1 single words, such as 'x'" in caplog.text


@given(st.lists(st.lists(st.integers(-20, 0), min_size=1, max_size=3), min_size=1, max_size=4))
def test_a_documents_n_best_equal_enumeration(scores):
    ranked = [[Candidate("x", score) for score in sorted(own, reverse=True)] for own in scores]
    sentences = [[Part(i, i + 1, own)] for i, own in enumerate(ranked)]
    found = describe("a" * len(scores), sentences, 5)["alternatives"]
    expected = sorted(map(np.mean, itertools.product(*scores)), reverse=True)[:5]
    assert [one["score"] for one in found] == pytest.approx(expected)


def test_a_language_model_reranks(translator):
    best, second, *_ = translator.predict([SOURCE], n_best=4)[0]["alternatives"]
    language_model = NgramTask.build([second["translation_text"]] * 5, order=3)
    (found,) = translator.predict([SOURCE], language_model=language_model, lm_weight=100)
    assert best["translation_text"] != found["translation_text"] == second["translation_text"]


@pytest.mark.parametrize("subwords", ["bpe", "unigram"])
def test_segmentations_and_regularisation(pairs, subwords):
    pairs = pairs * 20
    task = TranslationTask.build(pairs[:40], subwords=subwords, regularisation=0.5, **SHAPE)
    ways = task.codec.segmentations(SOURCE, 3)
    assert ways[:1] == task.codec.sources([SOURCE])
    assert task.codec.decode(ways) == [SOURCE] * len(set(map(tuple, ways))) == [SOURCE] * 3
    first, second = (task.collator(list(task.training_set(pairs))) for _ in range(2))
    assert first["input_ids"].tolist() != second["input_ids"].tolist()
    assert torch.equal(first["labels"], second["labels"])
    assert task.codec.decode(first["input_ids"].tolist()) == [pair["source"] for pair in pairs]


def test_the_most_confident_segmentation_is_kept(translator):
    texts = ["Teh dgo sees teh hrose.", SOURCE]
    plain, several = (translator.predict(texts, segmentations=count) for count in (1, 6))
    assert all(a["score"] <= b["score"] for a, b in zip(plain, several, strict=True))
    assert several == [translator.predict([text], segmentations=6)[0] for text in texts]


def test_the_seq2seq_trainer_teaches_new_words(folder, tmp_path):
    task = TranslationTask.from_pretrained(folder)
    assert texts_of(task.predict([SOURCE])) == [TARGET]
    data = [task.tokenizer(SOURCE, text_target="The dog sees the cat!")] * 8
    arguments = Seq2SeqTrainingArguments(
        tmp_path,
        max_steps=60,
        learning_rate=0.01,
        predict_with_generate=True,
        use_cpu=True,
        save_strategy="no",
    )
    trainer = Seq2SeqTrainer(
        task.model,
        arguments,
        DataCollatorForSeq2Seq(task.tokenizer, task.model),
        train_dataset=data,
        processing_class=task.tokenizer,
        compute_metrics=metrics.for_trainer(task.tokenizer),
    )
    trainer.train()
    assert trainer.evaluate(data)["eval_bleu"] == pytest.approx(100)
    assert texts_of(task.predict([SOURCE])) == ["The dog sees the cat!"]


def test_pairs_that_are_left_out_are_counted(pairs, caplog):
    odd = [{"source": " ", "target": "a"}, {"source": "a", "target": "b " * 300}]
    with caplog.at_level(logging.WARNING):
        task = TranslationTask.build(pairs + odd + odd[:1], **SHAPE)
    assert "2 pairs with an empty side and 1 with over max_pieces=256, of 43" in caplog.text
    assert len(task.training_set(pairs + odd)) == len(pairs)


@given(st.lists(st.integers(1, 300), min_size=1), st.integers(1, 20))
def test_batches_keep_to_their_budget(lengths, count):
    lengths, count = np.array(lengths), min(count, len(lengths))
    batches = np.split(np.arange(len(lengths)), even_cuts(lengths, count)[1:-1])
    assert np.concatenate(batches).tolist() == list(range(len(lengths)))
    assert len(batches) == count
    assert all(
        0 < lengths[batch].sum() <= lengths.sum() / count + lengths.max() for batch in batches
    )


def test_each_epoch_holds_every_pair_in_a_new_order(translator, pairs):
    batches = RunBatches(translator, Feed(translator.training_set(pairs), Plan(4, 8)), seed=0)
    first, second = (
        [i for step in steps for i in batches.indices(step)] for steps in (range(4), range(4, 8))
    )
    assert first != second
    assert sorted(first) == sorted(second) == list(range(len(pairs)))


def test_an_interrupted_run_ends_as_a_whole_one_does(pairs, tmp_path):
    class Interrupted(ProgressReport):
        def advance(self, done, total):
            if done == 9:
                raise KeyboardInterrupt

    def run(folder, report):
        torch.manual_seed(0)
        task = TranslationTask.build(pairs, **{**SHAPE, "dropout": 0.1})
        settings = TranslatorSettings(epochs=4, batch_pieces=100, evaluations=8, average=2)
        options = {"device": torch.device("cpu"), "seed": 0, "report": report(quiet=True)}
        assert train_translator(task, pairs, None, settings, folder, **options)
        return task.model.state_dict()

    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "a", Interrupted)
    resumed, whole = (run(tmp_path / name, ProgressReport) for name in "ab")
    torch.testing.assert_close(resumed, whole)
    last_two = sorted((tmp_path / "b").iterdir(), key=step_of)[-2:]
    tables = [load_file(path / "model.safetensors")["encoder.table.weight"] for path in last_two]
    torch.testing.assert_close(whole["encoder.table.weight"], sum(tables) / 2)


def test_bad_input(translator, trained):
    for call, message in [
        (lambda: translator.predict([["a", "b"]]), "list of strings"),
        (lambda: translator.predict(["a"], beams=0), "beams=0"),
        (lambda: translator.predict(["a"], language_model="nowhere"), "no language model"),
        (lambda: TranslationTask.from_pretrained(trained / "nnlp_tagger"), "no sequence-to-seq"),
        (lambda: TranslationTask.build([{"source": "a", "target": ""}]), "No pair"),
        (lambda: TranslationTask.build([], hidden_size=30), "multiple of heads"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
