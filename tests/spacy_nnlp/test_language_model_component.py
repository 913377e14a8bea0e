import pytest
import spacy
from spacy.cli.train import train

TEXTS = ["Dogs bark.", "", "\n\n", "Cats  nap zzz\nTea milk"]


def test_tokens_and_docs(trained_ngram):
    nlp = spacy.load(trained_ngram)
    doc, (wanted,) = nlp(TEXTS[3]), nlp.get_pipe("nnlp_lm").task.score(TEXTS[3:])
    assert [token._.logprob for token in doc if not token.is_space] == wanted["logprobs"]
    assert doc._.logprob == pytest.approx(
        sum(token._.logprob for token in doc) + sum(wanted["ends"])
    )
    assert (doc._.perplexity, doc._.unknown_words) == (wanted["perplexity"], wanted["unknown"])


def test_each_marked_sentence_has_its_own_ends(trained_ngram):
    nlp = spacy.load(trained_ngram)
    whole = nlp("Dogs bark. Cats nap.")._.logprob
    apart = nlp("Dogs bark.")._.logprob + nlp("Cats nap.")._.logprob
    nlp.add_pipe("sentencizer", first=True)
    assert nlp("Dogs bark. Cats nap.")._.logprob == pytest.approx(apart) != whole


@pytest.mark.parametrize("kind", ["ngram", "soul"])
def test_spacy_train_prints_the_perplexity_as_it_is(
    root, topic_file, topic_texts, tmp_path, capfd, kind
):
    (tmp_path / "dev.txt").write_text("\n".join(topic_texts[:50]), encoding="utf-8")
    overrides = {"paths.train": str(topic_file), "paths.dev": str(tmp_path / "dev.txt")}
    if kind == "soul":
        settings = {"dim": 16, "hidden_size": 32, "shortlist": 10}
        overrides |= {"vars.epochs": 4, "vars.batch_words": 400}
        overrides["components.nnlp_lm.model.settings"] = settings
    train(root / "configs" / f"{kind}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    perplexity, task = nlp.meta["performance"]["perplexity"], nlp.get_pipe("nnlp_lm").task
    assert 2 < perplexity < 7
    assert f" {perplexity:.2f} " in capfd.readouterr().out
    if kind == "soul":
        assert task.model.events_until_clustering == 0
        assert task.model.config.mix_weight != type(task.model.config)().mix_weight
