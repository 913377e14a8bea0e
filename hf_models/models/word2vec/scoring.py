"""Scores on word similarity, sentence similarity and analogies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ... import metrics
from ...corpora.similarity import Analogies
from ...tokenization.word_ngram import WordNgramTokenizer
from .word_table import WordTable

ANALOGY_WORDS = 30_000
"""As in word2vec's own test, questions and answers are among this many of the first words."""
_QUESTIONS_IN_BATCH = 512


def are_sentences(lengths: Sequence[int]) -> bool:
    """Whether most of the texts have more than one word."""
    return sum(length > 1 for length in lengths) > len(lengths) / 2


def score_pairs(
    firsts: np.ndarray, seconds: np.ndarray, references: Sequence[float], of_sentences: bool
) -> dict[str, Any]:
    """A pair of words is skipped if one has no vector. Such sentences have a similarity of 0."""
    sizes = np.linalg.norm(firsts, axis=1) * np.linalg.norm(seconds, axis=1)
    cosines = (firsts * seconds).sum(axis=1) / np.where(sizes > 0, sizes, 1)
    scored = (sizes > 0) | of_sentences
    scores = dict.fromkeys(("score", "pearson", "spearman"), 0.0)
    if scored.any():
        scores = metrics.load("correlation").compute(
            predictions=cosines[scored],
            references=np.array(references)[scored],
            method="pearson" if of_sentences else "spearman",
        )
    return {**scores, "pairs": int(scored.sum()), "skipped": int((~scored).sum())}


def answerable(analogies: Analogies, tokenizer: WordNgramTokenizer) -> np.ndarray:
    """[questions, 4]: the ids of the questions whose words are all common enough."""
    ids = np.array([list(map(tokenizer.word_id, words)) for words in analogies.questions])
    kept: np.ndarray = ids[(ids < min(tokenizer.no_word, ANALOGY_WORDS)).all(axis=1)]
    return kept


def score_analogies(
    analogies: Analogies, table: WordTable, tokenizer: WordNgramTokenizer
) -> dict[str, Any]:
    units = table.unit_vectors()[:ANALOGY_WORDS]
    questions = torch.from_numpy(answerable(analogies, tokenizer)).to(units.device)
    right = 0
    for batch in questions.split(_QUESTIONS_IN_BATCH):
        a, b, c, wanted = batch.T
        cosines = (units[b] - units[a] + units[c]) @ units.T
        right += int((cosines.scatter_(1, batch[:, :3], -torch.inf).argmax(dim=1) == wanted).sum())
    asked, skipped = len(questions), len(analogies.questions) - len(questions)
    return {"score": 100 * right / max(asked, 1), "questions": asked, "skipped": skipped}
