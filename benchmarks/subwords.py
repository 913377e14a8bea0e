"""Encode and sample beside tokenizers and sentencepiece; count the pieces that two alphabets share.

RAYON_NUM_THREADS=1 python benchmarks/subwords.py speed TRAIN TEST
python benchmarks/subwords.py sharing ENGLISH RUSSIAN
"""

import io
import pickle
from functools import partial
from pathlib import Path
from typing import Any

import typer
from babel import Locale
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from timing import medians
from tokenizers import SentencePieceBPETokenizer, SentencePieceUnigramTokenizer

from hf_models import Bpe
from hf_models.corpora.text import read_lines
from hf_models.tokenization.subwords import SUBWORD_KINDS
from hf_models.tokenization.subwords.scoring import score_subwords

SIZE = 8000
STOCK: Any = {"bpe": SentencePieceBPETokenizer, "unigram": SentencePieceUnigramTokenizer}
STRENGTH = {"bpe": {"dropout": 0.1}, "unigram": {"alpha": 0.2}}
app = typer.Typer()


def lines_of(path: Path) -> list[str]:
    return [line.strip() for _, line in read_lines(path) if line.strip()]


def ways_to_encode(kind: str, train: list[str], test: list[str]) -> dict[str, Any]:
    ours, stock, model = SUBWORD_KINDS[kind].train(train), STOCK[kind](), io.BytesIO()
    unknown = {"unk_token": "<unk>"} if kind == "unigram" else {}
    stock.train_from_iterator(train, SIZE, show_progress=False, special_tokens=["<unk>"], **unknown)
    SentencePieceTrainer.train(
        sentence_iterator=iter(train),
        model_writer=model,
        vocab_size=SIZE,
        model_type=kind,
        byte_fallback=True,
        minloglevel=2,
    )
    peer = SentencePieceProcessor(model_proto=model.getvalue(), num_threads=1)
    bare = pickle.loads(pickle.dumps(ours.tokenizer.backend_tokenizer))
    words, (strength,) = sum(len(line.split()) for line in test), STRENGTH[kind].values()
    sizes = [sum(map(len, one.encode(test))) / words for one in (ours, peer)]
    print(f"{kind}: {sizes[0]:.3f} pieces a word; sentencepiece {sizes[1]:.3f}")

    def afresh(method: Any, **options: Any) -> Any:
        ours.word_encoder.forget()  # Each round meets its words for the first time.
        return method(test, **options)

    return {
        "ours": partial(afresh, ours.encode),
        "ours, a text a call": partial(afresh, lambda texts: [ours.encode([t]) for t in texts]),
        "AutoTokenizer": partial(ours.tokenizer.__call__, test),
        "bare, our file": lambda: [one.ids for one in bare.encode_batch(test)],
        "bare, a text a call": lambda: [bare.encode(text).ids for text in test],
        "bare, its own recipe": lambda: [one.ids for one in stock.encode_batch(test)],
        "sentencepiece": partial(peer.encode, test),
        "sampling, ours": partial(afresh, ours.sample, **STRENGTH[kind]),
        "sampling, sentencepiece": partial(
            peer.encode, test, enable_sampling=True, alpha=strength, nbest_size=-1
        ),
    }


@app.command()
def speed(train: Path, test: Path) -> None:
    lines = lines_of(test)
    for kind in SUBWORD_KINDS:
        for name, seconds in medians(ways_to_encode(kind, lines_of(train), lines)).items():
            print(f"  {name:<26}{len(lines) / seconds:>10,.0f} lines/s")


def place_names() -> list[tuple[str, ...]]:
    """The countries and cities that Unicode's CLDR names in both English and Russian."""
    english, russian = Locale("en"), Locale("ru")
    names = [(english.territories[code], name) for code, name in russian.territories.items()]
    for zone, entry in russian.time_zones.items():
        if "city" in entry:
            names.append((zone.rpartition("/")[2].replace("_", " "), entry["city"]))
    return list(zip(*names, strict=True))


@app.command()
def sharing(english: Path, russian: Path) -> None:
    corpora: Any = {"the files": [lines_of(english), lines_of(russian)], "places": place_names()}
    for name, (first, second) in corpora.items():
        for transliterate in (False, True):
            bpe = Bpe.train([*first, *second], vocab_size=1000, transliterate=transliterate)
            scores = score_subwords(bpe, second, first)
            intact = bpe.decode(bpe.encode(second)) == list(second)
            print(name, len(second), f"{transliterate=}", scores, f"{intact=}")


if __name__ == "__main__":
    app()
