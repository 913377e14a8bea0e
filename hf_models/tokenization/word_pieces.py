"""Learning BERT's own kind of vocabulary, which cuts raw and tokenised text alike."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tokenizers import models, trainers
from transformers import BertTokenizer

from ..errors import InputError
from .subwords.counting import run_trainer


def learn_word_pieces(texts: Iterable[str], size: int, lowercase: bool, **options: Any) -> Any:
    """Up to `size` pieces, or as many as the corpus's characters need."""
    blank = BertTokenizer(do_lower_case=lowercase, strip_accents=False)
    backend: Any = blank.backend_tokenizer
    chunks, words = Counter[str](), Counter[str]()
    for text in texts:
        chunks.update(unicodedata.normalize("NFC", text).split())
    for chunk, count in chunks.items():
        for word, _ in backend.pre_tokenizer.pre_tokenize_str(
            backend.normalizer.normalize_str(chunk)
        ):
            words[word] += count
    if not words:
        raise InputError("The corpus has no words; give a file of text.")
    # The trainer would number these in the order of a hash table, and break ties by the numbers.
    inner = sorted({f"##{character}" for word in words for character in word[1:]})
    first = [*sorted(blank.get_vocab(), key=blank.get_vocab().__getitem__), *inner]
    trainer = trainers.WordPieceTrainer(
        vocab_size=size, min_frequency=2, special_tokens=first, show_progress=False
    )
    vocab = run_trainer(models.WordPiece(), trainer, words)["vocab"]
    return BertTokenizer(vocab, do_lower_case=lowercase, strip_accents=False, **options)
