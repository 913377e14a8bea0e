"""Making and opening the pipelines that the commands work on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
from safetensors import SafetensorError
from spacy.language import Language

from hf_models import ChoiceTask, InputError, QaTask, Word2VecTask
from hf_models.corpora.text import format_suffix
from hf_models.models import KINDS
from hf_models.models.hub.checkpoints import open_config
from hf_models.models.translator.decoding import Decoding
from hf_models.settings import check_settings
from hf_models.tokenization.subwords import SUBWORD_KINDS

from ..components.choice import ChoicePipe
from ..components.encoder import EncoderPipe
from ..components.language_model import LanguageModelPipe
from ..components.qa import QaPipe
from ..components.textcat import TextcatPipe
from ..components.translator import TranslatorPipe
from ..components.vectors import VectorsPipe
from ..corpus import holds_docs
from ..factories import SETTINGS
from ..pipe import TaskPipe
from ..splitting import make_doc, splitting_rules
from .options import parse_assignments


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
    nlp = blank_language(lang, pretokenized)
    if kind in SUBWORD_KINDS:
        return nlp, nlp.add_pipe("nnlp_pieces", config={"kind": kind, "settings": settings})
    if not KINDS[kind].factory:
        return nlp, ChoicePipe(nlp, settings)
    model = {"@architectures": KINDS[kind].architecture, "settings": settings}
    return nlp, nlp.add_pipe(KINDS[kind].factory, config={"model": model})


def load_pipeline(folder: Path, **settings: Any) -> tuple[Language, list[Any]]:
    """A saved pipeline, and our components in it, each with those of the settings it has."""
    if not (folder / "config.cfg").is_file():
        if found := _load_checkpoint(folder, settings.get("device") or "auto"):
            return found
        raise InputError(
            f"{folder} is not a spaCy pipeline, since it has no config.cfg; "
            "name the folder that `nnlp train --output` made."
        )
    config = spacy.util.load_config(folder / "config.cfg")
    enabled = [n for n in config["nlp"]["pipeline"] if n not in config["nlp"]["disabled"]]
    ours = [n for n in enabled if config["components"][n]["factory"] in SETTINGS]
    if not ours:
        raise InputError(f"{folder} has no nnlp component; train one with `nnlp train`.")
    overrides = {
        f"components.{name}.{key}": value
        for name in ours
        for key, value in settings.items()
        if value is not None and key in SETTINGS[config["components"][name]["factory"]]
    }
    try:
        nlp = spacy.load(folder, config=overrides)
    except (SafetensorError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"Cannot load {folder}: {error}. Copy it again, whole.") from None
    return nlp, list(map(nlp.get_pipe, ours))


def _load_checkpoint(folder: Path, device: str) -> tuple[Language, list[Any]] | None:
    """A plain folder with a head for choices, answers or classes, beside a blank pipeline."""
    if not (folder / "config.json").is_file():
        return None
    saved, nlp = (open_config(folder).architectures or [""])[0], spacy.blank("xx")
    if saved.endswith(ChoiceTask.heads):
        pipe: Any = ChoicePipe(nlp, {}, device)
    elif saved.endswith((*QaTask.heads, "ForSequenceClassification")):
        factory = "nnlp_qa" if saved.endswith(QaTask.heads) else "nnlp_textcat"
        pipe = nlp.add_pipe(factory, config={"device": device})
    else:
        return None
    return nlp, [pipe.from_pretrained(folder)]


def translator_with(pipes: list[Any], assignments: list[str] | None) -> Any:
    """The last translator, if there is one, with the options that `--set` gave."""
    translator = last_of(pipes, TranslatorPipe)
    if assignments:
        if translator is None:
            raise InputError("--set is for a translator; leave it out.")
        translator.cfg.update(check_settings(parse_assignments(assignments), Decoding)[0])
    return translator


def head_of(pipes: list[Any]) -> Any:
    """The last component that gives classes, answers or choices; or an encoder that is alone."""
    is_encoder = all(isinstance(pipe, EncoderPipe) for pipe in pipes)
    return pipes[-1] if is_encoder else last_of(pipes, TextcatPipe | QaPipe | ChoicePipe)


def last_of(pipes: list[Any], pipe_class: Any) -> Any:
    return next((pipe for pipe in reversed(pipes) if isinstance(pipe, pipe_class)), None)


def load_vectors(folder: Path) -> Word2VecTask:
    pipe = last_of(load_pipeline(folder, device="cpu")[1], VectorsPipe)
    if pipe is None:
        raise InputError(f"{folder} has no word vectors; make some with `nnlp train word2vec`.")
    task: Word2VecTask = pipe.task
    return task


def splits_alike(nlp: Language, pipe: Any) -> bool:
    """Whether the model's own rules find the words that the pipeline's tokenizer does."""
    rules = splitting_rules(nlp.tokenizer)
    return rules is not None and rules == pipe.task.tokenizer.splitting_rules


def load_language_model(folder: Path, device: str) -> tuple[Any, Callable[[str], Any]]:
    """The component, and a function that splits a text into sentences of words for it."""
    nlp, pipes = load_pipeline(folder, device=device)
    pipe = last_of(pipes, LanguageModelPipe)
    if pipe is None:
        raise InputError(f"{folder} has no language model; make one with `nnlp train ngram`.")
    if not splits_alike(nlp, pipe):
        return pipe, lambda text: pipe.records(make_doc(nlp, text))
    return pipe, pipe.task.sentences


def read_for_scoring(nlp: Language, pipes: list[Any], corpus: Path) -> tuple[Any, list[Any]]:
    """The last component that the corpus has labels for, and the corpus as its records."""
    if not holds_docs(corpus):
        wanted = "words" if format_suffix(corpus) == ".conllu" else "entities"
        pipes = [pipe for pipe in pipes if pipe.task.annotation_name == wanted] or pipes
    for pipe in reversed(pipes):
        records = pipe.read(nlp, corpus)
        if pipe.task.can_score(records):
            break
    check_scorable(pipe, records, corpus)
    return pipe, records


def check_scorable(pipe: TaskPipe, records: Sequence[Any], path: Path) -> None:
    if pipe.task.can_score(records):
        return
    if isinstance(pipe, LanguageModelPipe | EncoderPipe):
        raise InputError(f"{path} has no words; give a file of text.")
    if isinstance(pipe, TranslatorPipe):
        raise InputError(f"The translations of {path} are all empty; give its references.")
    if isinstance(pipe, VectorsPipe):
        raise InputError(
            f"Every row of {path} has a word with no vector; give a file in the model's language."
        )
    raise InputError(
        f"{path} has none of the labels that the model predicts; "
        "give a file that is labelled like the training corpus."
    )
