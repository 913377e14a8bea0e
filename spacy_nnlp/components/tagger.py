"""The `nnlp_tagger` component."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any

from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, MorphAnalysis, Token
from spacy.training import Example
from spacy.vocab import Vocab

from hf_models.corpora.tagged import COLUMNS, NO_FEATURES
from hf_models.models.tagger.task import Tagging

from .extensions import declare_extensions, extension_key
from .labelling import LabellingPipe, add_alternatives
from .tagged_docs import doc_to_sentences, feats_to_morph, tokens_to_sentence, word_tokens

_SPACE = {"upos": "SPACE", "xpos": "_SP", "feats": NO_FEATURES}
_SPACE_ID = -1
_SCORE_NAMES = {
    "score": "all_tags_acc",
    "upos": "pos_acc",
    "xpos": "tag_acc",
    "feats": "morph_acc",
    "unseen": "unseen_acc",
}

declare_extensions((Token, "confidence"))
add_alternatives("tag_alternatives", "words")


class Tagger(LabellingPipe):
    """Sets whichever of `pos_`, `tag_` and `morph` its corpus had, and `token._.confidence`."""

    factory_name = "nnlp_tagger"
    alternatives_name = "tag_alternatives"
    records = staticmethod(doc_to_sentences)

    @property
    def labels(self) -> tuple[str, ...]:
        tags = self.task.model.tagset.tags if self.shim.has_task else []
        return tuple(" ".join(tag) for tag in tags)

    def prepare(self, task: Any) -> None:
        super().prepare(task)
        # Other processes send Docs back with only the hashes of some of these strings.
        for values in (*task.model.tagset.values, _SPACE):
            _attributes(self.vocab, values)

    def predict_best(self, docs: Sequence[Doc]) -> Tagging:
        sentences = [[t.text for t in tokens] for doc in docs for tokens in word_tokens(doc)]
        tagging: Tagging = self.model.predict(sentences)
        return tagging

    def set_best(self, docs: Sequence[Doc], scores: Tagging) -> None:
        tagset = self.task.model.tagset
        sets_pos, sets_tag, sets_morph = (column in tagset.columns for column in COLUMNS)
        predictions = zip(*scores, strict=True)
        # A component that was sourced from another pipeline meets Docs of another Vocab.
        for vocab, group in groupby(docs, key=lambda doc: doc.vocab):
            attributes = {tag: _attributes(vocab, tagset.values[tag]) for tag in set(scores.tags)}
            attributes[_SPACE_ID] = _attributes(vocab, _SPACE)
            for doc in group:
                extensions = doc.user_data
                for token in doc:
                    tag_id, confidence = (_SPACE_ID, 1.0) if token.is_space else next(predictions)
                    pos, tag, morph = attributes[tag_id]
                    if sets_pos:
                        token.pos = pos
                    if sets_tag:
                        token.tag = tag
                    if sets_morph:
                        token.morph = morph
                    extensions[extension_key("confidence", token.idx)] = confidence

    def annotations(self, doc: Doc) -> list[dict[str, Any]]:
        """The words of a tagged Doc, as the transformers pipeline gives them."""
        tokens = [token for token in doc if not token.is_space]
        sentence: Mapping[str, Any] = tokens_to_sentence(tokens)
        words = [
            {
                "word": word,
                "start": token.idx,
                "end": token.idx + len(word),
                "score": doc.user_data[extension_key("confidence", token.idx)],
            }
            for token, word in zip(tokens, sentence["words"], strict=True)
        ]
        for column in self.task.model.tagset.columns:
            for word, value in zip(words, sentence[column], strict=True):
                word[column] = value or ""
        return words

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
        """A gold word that the tokenizer did not find counts as wrong."""
        predictions, references = [], []
        for example in examples:
            words = [token for token in example.reference if not token.is_space]
            references.append(tokens_to_sentence(words))
            predictions.append(_aligned_predictions(example, words))
        scores = self.task.score(predictions, references) if self.task.can_score(references) else {}
        return self.spacy_scores(scores)

    def spacy_scores(self, scores: Mapping[str, float]) -> dict[str, float | None]:
        """The task's scores, under spaCy's names and on its scale."""
        return {
            name: scores[ours] / 100 if ours in scores else None
            for ours, name in _SCORE_NAMES.items()
        }


def _attributes(vocab: Vocab, values: Mapping[Any, str]) -> tuple[int, int, MorphAnalysis]:
    return (
        POS_IDS[values.get("upos", "")],
        vocab.strings.add(values.get("xpos", "")),
        MorphAnalysis(vocab, feats_to_morph(values.get("feats") or NO_FEATURES)),
    )


def _aligned_predictions(example: Example, words: list[Token]) -> dict[str, list[str | None]]:
    predicted = {span: i for i, span in enumerate(_spans(example.predicted))}
    gold = list(_spans(example.reference))
    found = [predicted.get(gold[word.i]) for word in words]
    values = tokens_to_sentence(list(example.predicted))
    return {c: [None if i is None else values[c][i] for i in found] for c in COLUMNS}


def _spans(doc: Doc) -> Iterator[tuple[int, int]]:
    """Where each token lies in the text once all white space is taken out."""
    return pairwise(accumulate((len("".join(token.text.split())) for token in doc), initial=0))
