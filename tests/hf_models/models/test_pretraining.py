import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, pipeline

from hf_models import (
    BertTask,
    ElmoTask,
    EncoderTask,
    InputError,
    TextcatTask,
    XlmTask,
    read_parallel,
)
from hf_models.layers.packed import set_precision
from hf_models.models.bert.features import FOLLOWS
from hf_models.models.kinds import KINDS

KINDS_OF_ENCODER = pytest.mark.parametrize("kind", ["elmo", "cove", "bert", "xlm"])


@pytest.fixture(scope="module")
def pairs(root):
    return read_parallel(root / "sample" / "dev.tsv")


def sample(kind, root, split="dev"):
    suffix = "tsv" if kind in ("cove", "xlm") else "conllu"
    return KINDS[kind].task.read(root / "sample" / f"{split}.{suffix}")


@KINDS_OF_ENCODER
def test_it_learns_and_goes_on_from_its_folder(kind, pretrained, tiny_encoders, root):
    records, task_class = sample(kind, root), KINDS[kind].task
    trained = EncoderTask.from_pretrained(pretrained(kind))
    assert type(trained) is task_class
    score = trained.evaluate(records)["score"]
    untrained = task_class.build(sample(kind, root, "train"), **tiny_encoders[kind])
    assert score < 0.8 * untrained.evaluate(records)["score"]
    continued = task_class.build(records, encoder=str(pretrained(kind)))
    assert continued.evaluate(records)["score"] == pytest.approx(score, rel=1e-3)
    with pytest.raises(InputError, match="has its own hidden_size"):
        task_class.build(records, encoder=str(pretrained(kind)), hidden_size=8)


@pytest.mark.parametrize("kind", ["bert", "xlm"])
def test_it_is_a_plain_checkpoint(kind, pretrained):
    folder = str(pretrained(kind) / "nnlp_encoder")
    assert type(AutoModel.from_pretrained(folder)).__module__.startswith("transformers.")
    (best, *_) = pipeline("fill-mask", model=folder)("[MASK] dog sees the cat.")
    assert best["token_str"] in ("The", "the", ".")


@pytest.mark.parametrize("kind", ["bert", "xlm"])
def test_the_loss_is_transformers_own(kind, tiny_encoders, root):
    records = sample(kind, root)
    task = KINDS[kind].task.build(records, **tiny_encoders[kind])
    set_precision(task.model.eval(), "float32")
    batch = task.collator(list(task.training_set(records).fixed())[:1] * 3)
    losses = task.summed_loss(batch) / task.count_items(batch), task.model(**batch).loss
    weight = task.model.get_input_embeddings().weight
    torch.testing.assert_close(*((loss, torch.autograd.grad(loss, weight)) for loss in losses))


@pytest.mark.parametrize(("kind", "record"), [("bert", "a b"), ("xlm", {"source": "a b"})])
def test_one_text_of_two_tokens_has_a_finite_loss(kind, record, tiny_encoders):
    task = KINDS[kind].task.build([record], **tiny_encoders[kind])
    for _ in range(20):
        batch = task.collator(list(task.training_set([record])))
        assert 0 < task.model(**batch).loss < 20


def test_masking_has_bert_s_rates_and_spares_special_tokens(topic_texts, tiny_encoders):
    task = BertTask.build(topic_texts, **tiny_encoders["bert"])
    batch = task.collator(list(task.training_set(topic_texts)))
    ids, labels, tokenizer = batch["input_ids"], batch["labels"], task.tokenizer
    is_chosen, pieces = labels >= 0, batch["attention_mask"].sum() - 3 * len(ids)
    assert not np.isin(labels[is_chosen], tokenizer.all_special_ids).any()
    assert is_chosen.sum() / pieces == pytest.approx(0.15, abs=0.01)
    fates = ids[is_chosen] == tokenizer.mask_token_id, ids[is_chosen] == labels[is_chosen]
    assert [fate.float().mean().item() for fate in fates] == pytest.approx([0.8, 0.1], abs=0.03)


def test_every_piece_is_read_and_next_sentences_are_labelled_truly(tiny_encoders):
    documents = [". ".join(f"W{d} x{s}" for s in range(30)) for d in range(12)]
    task = BertTask.build(documents, **tiny_encoders["bert"], max_length=24)
    runs, whole = task.training_set(documents), task.reader.ids(documents).values.tolist()
    seen = []
    for index in range(len(runs)):
        rows = [runs[index] for _ in range(16)]
        assert max(len(row["input_ids"]) for row in rows) <= 24
        row = next(row for row in rows if row["next_sentence_label"] == FOLLOWS)
        ids = np.where(row["labels"] >= 0, row["labels"], row["input_ids"])
        seen += [i for i in ids.tolist() if i not in task.tokenizer.all_special_ids]
    assert seen == whole


def test_roberta_goes_on_with_masking_alone(checkpoints, topic_texts):
    task = BertTask.build(topic_texts[:9], encoder=checkpoints["roberta"])
    assert set(task.evaluate(topic_texts[:9])) == {"score", "guessed"}


def test_a_translation_restarts_the_positions_and_changes_the_language(pairs, tiny_encoders):
    task = XlmTask.build(pairs, **tiny_encoders["xlm"], languages="en,de")
    rows = task.training_set(pairs[:1])
    row = next(row for row in (rows[0] for _ in range(50)) if len(set(row["langs"])) == 2)
    first, second = (len(task.tokenizer(text).input_ids) for text in pairs[0].values())
    assert row["position_ids"].tolist() == [*range(first), *range(second)]
    ids = task.model.config.lang2id
    assert row["langs"].tolist() == [ids["en"]] * first + [ids["de"]] * second
    alone = XlmTask.build(pairs, **tiny_encoders["xlm"], objective="mlm").training_set(pairs)
    assert all((row["position_ids"] == 0).sum() == 1 for row in alone)
    assert len(alone) == 2 * len(pairs)


def test_the_causal_objective_sees_no_later_piece(pairs, tiny_encoders):
    task = XlmTask.build(pairs, **tiny_encoders["xlm"], objective="clm")
    batch = task.collator([task.training_set(pairs)[0]])
    assert batch["labels"][0, :-1].tolist() == batch["input_ids"][0, 1:].tolist()
    before = task.model.eval()(**batch).logits
    batch["input_ids"][0, 4] += 1
    changes = (task.model(**batch).logits - before).abs().amax(dim=2)[0]
    assert changes[:4].max() < 1e-6 < changes[4]


def test_a_head_on_a_causal_model_sees_the_whole_text(pairs, tiny_encoders, tmp_path):
    XlmTask.build(pairs, **tiny_encoders["xlm"], objective="clm").save_pretrained(tmp_path)
    records = [{"text": text, "label": text} for text in ("The dog", "The cat")]
    task = TextcatTask.build(records, encoder=str(tmp_path))
    first, second = task.predict(records)
    assert first != second
    task.save_pretrained(tmp_path / "tuned")
    assert EncoderTask.from_pretrained(tmp_path / "tuned").width == 32


def test_each_of_elmo_s_directions_sees_only_its_own_side(trained_elmo):
    folder = trained_elmo / "nnlp_encoder"
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    batch = tokenizer(["a b dog c d", "a b cat c d"], return_tensors="pt")
    first, second = model(**batch).hidden_states[-1]
    rightward, leftward = ((first - second).abs().view(5, 2, -1).amax(dim=2) > 1e-6).T.tolist()
    assert rightward == leftward[::-1] == [False, False, True, True, True]


def test_elmo_s_shards_add_up_to_the_whole(topic_texts, tiny_encoders):
    task = ElmoTask.build(topic_texts, **tiny_encoders["elmo"])
    batch, results = task.collator(list(task.training_set(topic_texts[:150]))), []
    for threads in (2, 1):
        torch.set_num_threads(threads)
        loss = task.model.train()(**batch).loss
        results.append((loss, torch.autograd.grad(loss, list(task.model.parameters()))))
    torch.testing.assert_close(*results)
