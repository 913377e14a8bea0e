"""Making and opening the pipelines that the commands work on."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import spacy
from safetensors import SafetensorError
from spacy.language import Language

from hf_models.errors import InputError
from hf_models.settings import check_settings

from ..factories import SETTINGS, given_settings
from ..splitting import make_doc, splitting_rules
from .options import parse_assignments

LABELLERS = "nnlp_tagger", "nnlp_ner"
HEADS = "nnlp_textcat", "nnlp_qa", "choice"


def blank_language(lang: str, pretokenized: bool) -> Language:
    tokenizer = {"tokenizer": {"@tokenizers": "nnlp.WhitespaceTokenizer.v1"}}
    try:
        return spacy.blank(lang.lower(), config={"nlp": tokenizer} if pretokenized else {})
    except ImportError as error:
        raise InputError(
            f"spaCy cannot make a tokenizer for --lang {lang}; use --lang xx for any language, "
            f"or install what it needs. It says: {error}"
        ) from None


def blank_pipeline(
    kind: str, lang: str, pretokenized: bool, settings: dict[str, Any]
) -> tuple[Language, Any]:
    from hf_models.tokenization.subwords import SUBWORD_KINDS

    nlp = blank_language(lang, pretokenized)
    if kind in SUBWORD_KINDS:
        return nlp, nlp.add_pipe("nnlp_pieces", config={"kind": kind, "settings": settings})
    from hf_models.models.kinds import KINDS

    from ..components.choice import ChoicePipe

    if not KINDS[kind].factory:
        return nlp, ChoicePipe(nlp, settings)
    model = {"@architectures": KINDS[kind].architecture, "settings": settings}
    return nlp, nlp.add_pipe(KINDS[kind].factory, config={"model": model})


def load_pipeline(
    folder: Path, only: str | None = None, **settings: Any
) -> tuple[Language, list[Any]]:
    """A saved pipeline, and our components in it, each with those of the settings it has."""
    folder = _inside_package(folder)
    try:
        if (folder / "config.cfg").is_file():
            return _open_pipeline(folder, only, settings)
        from .bare_models import open_bare_model

        return open_bare_model(folder, only, settings)
    except (SafetensorError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"Cannot load {folder}: {error}. Copy it again, whole.") from None


def _open_pipeline(
    folder: Path, only: str | None, settings: dict[str, Any]
) -> tuple[Language, list[Any]]:
    config = spacy.util.load_config(folder / "config.cfg")
    enabled = [n for n in config["nlp"]["pipeline"] if n not in config["nlp"]["disabled"]]
    factories = {name: config["components"][name]["factory"] for name in enabled}
    ours = [name for name in enabled if factories[name] in SETTINGS]
    if not ours:
        raise InputError(f"{folder} has no nnlp component; train one with `nnlp train`.")
    if only and only not in ours:
        raise InputError(f"{folder} has no component {only!r}; choose from {', '.join(ours)}.")
    # spaCy's own components stay, since they may find the sentences, and may listen to an encoder.
    heard = "nnlp_encoder" if len(ours) < len(enabled) else None
    left_out = [n for n in ours if only not in (None, n) and factories[n] != heard]
    ours = [only] if only else ours
    overrides = {
        f"components.{name}.{key}": value
        for name in ours
        for key, value in given_settings(factories[name], settings).items()
    }
    nlp = spacy.load(folder, config=overrides, exclude=left_out)
    return nlp, list(map(nlp.get_pipe, ours))


def _inside_package(folder: Path) -> Path:
    """An installed package, by its name or its folder, stands for the pipeline in it."""
    if not folder.exists() and folder.name == str(folder) and spacy.util.is_package(folder.name):
        with suppress(ImportError):
            folder = spacy.util.get_package_path(folder.name)
    if not ((folder / "__init__.py").is_file() and (folder / "meta.json").is_file()):
        return folder
    return folder / "{lang}_{name}-{version}".format(**spacy.util.get_model_meta(folder))


def translator_with(pipes: list[Any], assignments: list[str] | None) -> Any:
    """The last translator, if there is one, with the options that `--set` gave."""
    translator = last_of(pipes, "nnlp_translator")
    if assignments:
        if translator is None:
            raise InputError("--set is for a translator; leave it out.")
        from hf_models.models.translator.decoding import Decoding

        translator.cfg.update(check_settings(parse_assignments(assignments), Decoding)[0])
    return translator


def head_of(pipes: list[Any]) -> Any:
    """The last component that gives classes, answers or choices; or an encoder that is alone."""
    is_encoder = all(pipe.factory_name == "nnlp_encoder" for pipe in pipes)
    return pipes[-1] if is_encoder else last_of(pipes, *HEADS)


def last_of(pipes: list[Any], *factory_names: str) -> Any:
    return next((pipe for pipe in reversed(pipes) if pipe.factory_name in factory_names), None)


def load_vectors(folder: Path) -> Any:
    """Their task."""
    pipe = last_of(load_pipeline(folder, device="cpu")[1], "nnlp_vectors")
    if pipe is None:
        raise InputError(f"{folder} has no word vectors; make some with `nnlp train word2vec`.")
    return pipe.task


def splits_alike(nlp: Language, pipe: Any) -> bool:
    """Whether the model's own rules find the words that the pipeline's tokenizer does."""
    rules = splitting_rules(nlp.tokenizer)
    return rules is not None and rules == getattr(pipe.task.tokenizer, "splitting_rules", None)


def load_language_model(folder: Path, device: str) -> tuple[Any, Callable[[str], Any]]:
    """The component, and a function that splits a text into sentences of words for it."""
    nlp, pipes = load_pipeline(folder, device=device)
    pipe = last_of(pipes, "nnlp_lm")
    if pipe is None:
        raise InputError(f"{folder} has no language model; make one with `nnlp train ngram`.")
    if not splits_alike(nlp, pipe):
        return pipe, lambda text: pipe.records(make_doc(nlp, text))
    return pipe, pipe.task.sentences
