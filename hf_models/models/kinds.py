"""The table of models, and their registration with transformers."""

from typing import Any, NamedTuple

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForMultipleChoice,
    AutoModelForQuestionAnswering,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
    AutoTokenizer,
    Pipeline,
)
from transformers.pipelines import PIPELINE_REGISTRY

from .base import VersionedConfig
from .bert import BertTask
from .choice import ChoiceTask
from .choice.pipeline import MultipleChoicePipeline
from .cove import CoveTask
from .doc2vec import Doc2VecTask
from .elmo import ElmoTask
from .encoders.pipeline import EncoderPipeline
from .labelling.pipeline import SequenceTaggingPipeline
from .language.pipeline import LanguageModelScoringPipeline
from .ner import NerTask
from .ngram import NgramTask
from .qa import QaTask
from .qa.pipeline import QuestionAnsweringPipeline
from .soul import SoulTask
from .stock_pipeline import BatchedStockPipeline
from .tagger import TaggingTask
from .textcat import TextcatTask
from .textcat.pipeline import TextcatPipeline
from .translator import TranslationTask
from .translator.pipeline import TranslationPipeline
from .word2vec import Word2VecTask
from .word2vec.pipeline import SentenceEmbeddingPipeline
from .xlm import XlmTask


class Kind(NamedTuple):
    task: Any
    auto_class: Any
    pipeline_task: str
    pipeline_class: type[Pipeline]
    factory: str
    """Empty, for a kind with no spaCy component."""
    architecture: str


KINDS = {
    "tagger": Kind(
        TaggingTask,
        AutoModelForTokenClassification,
        "sequence-tagging",
        SequenceTaggingPipeline,
        "nnlp_tagger",
        "nnlp.Tagger.v1",
    ),
    "ner": Kind(
        NerTask,
        AutoModelForTokenClassification,
        "sequence-tagging",
        SequenceTaggingPipeline,
        "nnlp_ner",
        "nnlp.Ner.v1",
    ),
    "word2vec": Kind(
        Word2VecTask,
        AutoModel,
        "sentence-embedding",
        SentenceEmbeddingPipeline,
        "nnlp_vectors",
        "nnlp.Word2Vec.v1",
    ),
    "doc2vec": Kind(
        Doc2VecTask,
        AutoModel,
        "sentence-embedding",
        SentenceEmbeddingPipeline,
        "nnlp_vectors",
        "nnlp.Doc2Vec.v1",
    ),
    "ngram": Kind(
        NgramTask,
        AutoModelForCausalLM,
        "lm-scoring",
        LanguageModelScoringPipeline,
        "nnlp_lm",
        "nnlp.Ngram.v1",
    ),
    "soul": Kind(
        SoulTask,
        AutoModelForCausalLM,
        "lm-scoring",
        LanguageModelScoringPipeline,
        "nnlp_lm",
        "nnlp.Soul.v1",
    ),
    "translator": Kind(
        TranslationTask,
        AutoModelForSeq2SeqLM,
        "machine-translation",
        TranslationPipeline,
        "nnlp_translator",
        "nnlp.Translator.v1",
    ),
    "elmo": Kind(
        ElmoTask, AutoModel, "feature-extraction", EncoderPipeline, "nnlp_encoder", "nnlp.Elmo.v1"
    ),
    "cove": Kind(
        CoveTask, AutoModel, "feature-extraction", EncoderPipeline, "nnlp_encoder", "nnlp.Cove.v1"
    ),
    "bert": Kind(
        BertTask, AutoModel, "feature-extraction", EncoderPipeline, "nnlp_encoder", "nnlp.Bert.v1"
    ),
    "xlm": Kind(
        XlmTask, AutoModel, "feature-extraction", EncoderPipeline, "nnlp_encoder", "nnlp.Xlm.v1"
    ),
    "textcat": Kind(
        TextcatTask,
        AutoModelForSequenceClassification,
        "text-classification",
        TextcatPipeline,
        "nnlp_textcat",
        "nnlp.Textcat.v1",
    ),
    "qa": Kind(
        QaTask,
        AutoModelForQuestionAnswering,
        "extractive-qa",
        QuestionAnsweringPipeline,
        "nnlp_qa",
        "nnlp.Qa.v1",
    ),
    "choice": Kind(
        ChoiceTask, AutoModelForMultipleChoice, "multiple-choice", MultipleChoicePipeline, "", ""
    ),
}


def _register() -> None:
    for kind in KINDS.values():
        config = kind.task.config_class
        if issubclass(config, VersionedConfig):
            AutoConfig.register(config.model_type, config)
            AutoTokenizer.register(config, kind.task.tokenizer_class)
            kind.auto_class.register(config, kind.task.model_class)
    # Kinds share pipelines, and transformers warns of one that is registered twice.
    for kind in {kind.pipeline_task: kind for kind in KINDS.values()}.values():
        if issubclass(kind.pipeline_class, BatchedStockPipeline):
            kind.pipeline_class.take_over(kind.pipeline_task)
        else:
            PIPELINE_REGISTRY.register_pipeline(
                kind.pipeline_task, kind.pipeline_class, pt_model=kind.auto_class, type="text"
            )


_register()
