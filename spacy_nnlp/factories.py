"""The component factories. Every spaCy program imports this file, so it imports only spaCy."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe, TrainablePipe
from thinc.api import Model

_LABELLING_DEFAULTS = {"device": "auto", "precision": None, "n_best": 0}
_HUB_DEFAULTS = {"device": "auto", "precision": None}
SETTINGS: dict[str, dict[str, Any]] = {
    "nnlp_tagger": _LABELLING_DEFAULTS,
    "nnlp_ner": _LABELLING_DEFAULTS,
    "nnlp_vectors": {"device": "auto", "pooling": None},
    "nnlp_lm": {"device": "auto"},
    "nnlp_pieces": {},
    "nnlp_encoder": _HUB_DEFAULTS,
    "nnlp_textcat": _HUB_DEFAULTS,
    "nnlp_qa": _HUB_DEFAULTS,
    "nnlp_translator": {
        "device": "auto",
        "n_best": 0,
        **dict.fromkeys(
            ["beams", "length_penalty", "segmentations", "language_model", "lm_weight"]
        ),
        **dict.fromkeys(["prefix", "engine", "precision"]),
    },
}
"""Each factory's settings besides its model, with their defaults."""


def given_settings(factory: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of them that the factory has, and that are not None."""
    return {
        n: value for n, value in settings.items() if value is not None and n in SETTINGS[factory]
    }


@Language.factory(
    "nnlp_tagger",
    assigns=["token.pos", "token.tag", "token.morph", "token._.confidence"],
    default_config={"model": {"@architectures": "nnlp.Tagger.v1"}, **SETTINGS["nnlp_tagger"]},
    default_score_weights={
        "all_tags_acc": 1.0,
        "pos_acc": 0.0,
        "tag_acc": 0.0,
        "morph_acc": 0.0,
        "unseen_acc": 0.0,
    },
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Model[Any, Any],
    device: str,
    precision: str | None,
    n_best: int,
) -> TrainablePipe:
    from .components.tagger import Tagger

    return Tagger(nlp.vocab, model, name, device=device, precision=precision, n_best=n_best)


@Language.factory(
    "nnlp_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "span._.confidence"],
    default_config={"model": {"@architectures": "nnlp.Ner.v1"}, **SETTINGS["nnlp_ner"]},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(
    nlp: Language,
    name: str,
    model: Model[Any, Any],
    device: str,
    precision: str | None,
    n_best: int,
) -> TrainablePipe:
    from .components.ner import EntityRecognizer

    return EntityRecognizer(
        nlp.vocab, model, name, device=device, precision=precision, n_best=n_best
    )


@Language.factory(
    "nnlp_vectors",
    assigns=["token.vector", "doc.vector"],
    default_config={"model": {"@architectures": "nnlp.Word2Vec.v1"}, **SETTINGS["nnlp_vectors"]},
    default_score_weights={"vectors_correlation": 1.0},
)
def make_vectors(
    nlp: Language, name: str, model: Model[Any, Any], device: str, pooling: str | None
) -> TrainablePipe:
    from .components.vectors import VectorsPipe

    return VectorsPipe(nlp.vocab, model, name, device=device, pooling=pooling)


@Language.factory(
    "nnlp_lm",
    assigns=["token._.logprob", "doc._.logprob", "doc._.perplexity", "doc._.unknown_words"],
    default_config={"model": {"@architectures": "nnlp.Ngram.v1"}, **SETTINGS["nnlp_lm"]},
    default_score_weights={"perplexity": -1.0},
)
def make_language_model(
    nlp: Language, name: str, model: Model[Any, Any], device: str
) -> TrainablePipe:
    from .components.language_model import LanguageModelPipe

    return LanguageModelPipe(nlp.vocab, model, name, device=device)


@Language.factory(
    "nnlp_pieces",
    assigns=["token._.pieces", "doc._.pieces"],
    default_config={"kind": "unigram", "settings": {}},
    default_score_weights={"pieces_per_word": None},
)
def make_pieces(nlp: Language, name: str, kind: str, settings: dict[str, Any]) -> Pipe:
    from .components.pieces import PiecesPipe

    return PiecesPipe(name, kind, settings)


@Language.factory(
    "nnlp_translator",
    assigns=["doc._.translation", "span._.translation", "token.is_sent_start"],
    default_config={
        "model": {"@architectures": "nnlp.Translator.v1"},
        "scorer": {"@scorers": "nnlp.TextScorer.v1"},
        **SETTINGS["nnlp_translator"],
    },
    default_score_weights={"bleu": 1.0, "chrf": 0.0},
)
def make_translator(
    nlp: Language,
    name: str,
    model: Model[Any, Any],
    scorer: Callable[..., Any] | None,
    device: str,
    n_best: int,
    beams: int | None,
    length_penalty: float | None,
    segmentations: int | None,
    language_model: str | None,
    lm_weight: float | None,
    prefix: str | None,
    engine: str | None,
    precision: str | None,
) -> TrainablePipe:
    from .components.translator import TranslatorPipe

    search = {"n_best": n_best, "beams": beams, "segmentations": segmentations, "prefix": prefix}
    ranking = {
        "length_penalty": length_penalty,
        "language_model": language_model,
        "lm_weight": lm_weight,
    }
    running = {"device": device, "engine": engine, "precision": precision}
    return TranslatorPipe(nlp.vocab, model, name, scorer, **search, **ranking, **running)


@Language.factory(
    "nnlp_encoder",
    assigns=["doc.tensor"],
    default_config={"model": {"@architectures": "nnlp.Encoder.v1"}, **SETTINGS["nnlp_encoder"]},
    default_score_weights={"perplexity": None},
)
def make_encoder(
    nlp: Language, name: str, model: Model[Any, Any], device: str, precision: str | None
) -> TrainablePipe:
    from .components.encoder import EncoderPipe

    return EncoderPipe(nlp.vocab, model, name, device=device, precision=precision)


@Language.factory(
    "nnlp_textcat",
    assigns=["doc.cats"],
    default_config={"model": {"@architectures": "nnlp.Textcat.v1"}, **SETTINGS["nnlp_textcat"]},
    default_score_weights={"cats_accuracy": 1.0, "cats_macro_f": 0.0},
)
def make_textcat(
    nlp: Language, name: str, model: Model[Any, Any], device: str, precision: str | None
) -> TrainablePipe:
    from .components.textcat import TextcatPipe

    return TextcatPipe(nlp.vocab, model, name, device=device, precision=precision)


@Language.factory(
    "nnlp_qa",
    assigns=["doc._.answer"],
    default_config={"model": {"@architectures": "nnlp.Qa.v1"}, **SETTINGS["nnlp_qa"]},
    default_score_weights={"answer_f1": 1.0, "exact_match": 0.0},
)
def make_qa(
    nlp: Language, name: str, model: Model[Any, Any], device: str, precision: str | None
) -> TrainablePipe:
    from .components.qa import QaPipe

    return QaPipe(nlp.vocab, model, name, device=device, precision=precision)
