"""Word vectors in the tagger's word table."""

import numpy as np
import pytest
import torch
from transformers import Trainer, TrainingArguments

from hf_models import InputError, NerTask, TaggingTask, write_vectors

NO_SPELLING = {"char_encoder": "none", "affix_buckets": 0, "hidden_size": 8}


@pytest.mark.parametrize("frozen", [False, True])
def test_unseen_words_are_tagged_by_their_vectors(tmp_path, frozen):
    words = ["Cat", "run", "dog", "walk", "cat"]
    table = np.array([[1, 0], [0, 1], [0.9, 0.1], [0.1, 0.9], [0, 9]])
    write_vectors(tmp_path / "v.txt", words, table, binary=False)
    records = [{"words": ["cat"], "upos": ["NOUN"]}, {"words": ["run"], "upos": ["VERB"]}] * 8
    settings = {"vectors": str(tmp_path / "v.txt"), "freeze_vectors": frozen, **NO_SPELLING}
    task = TaggingTask.build(records, **settings)
    ids = torch.tensor(list(map(task.tokenizer.word_id, ["cat", "dog"])))
    before = task.model.words.eval()(ids, None, None).detach()
    arguments = TrainingArguments(tmp_path, max_steps=60, learning_rate=0.03, weight_decay=0.3)
    Trainer(task.model, arguments, task.collator, task.training_set(records)).train()
    task.save_pretrained(tmp_path / "model")
    (tmp_path / "v.txt").unlink()

    saved = TaggingTask.from_pretrained(tmp_path / "model")
    unseen = [{"words": ["Dog"], "upos": ["NOUN"]}, {"words": ["walk"], "upos": ["VERB"]}]
    assert saved.evaluate(unseen)["unseen"] == 100
    assert torch.equal(saved.model.words(ids, None, None), before) == frozen


def test_our_own_vectors_start_an_entity_recogniser(trained_vectors, root, tiny):
    records = NerTask.read(root / "sample" / "dev.iob2")
    for folder in (trained_vectors, trained_vectors / "nnlp_vectors"):
        task = NerTask.build(records, **tiny, vectors=str(folder))
        assert task.model.words.pretrained[task.tokenizer.word_id("Puppy")].count_nonzero() == 16
    batch = task.collator([task.encode({"words": ["puppy", "tea"], "ner": ["O", "O"]})])
    assert task.model.train()(**batch).loss.isfinite()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"freeze_vectors": True}, "needs vectors to freeze"),
        ({"vectors": "."}, "holds no word vectors"),
        ({"vectors": "absent.vec"}, "Cannot read absent.vec"),
        ({"vectors": "v", "network": "linear"}, "has no word table"),
    ],
)
def test_bad_settings_are_refused(sentences, settings, message):
    with pytest.raises(InputError, match=message):
        TaggingTask.build(sentences, **settings)
