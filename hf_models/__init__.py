"""Small models for transformers. The import registers their Auto classes and pipelines."""

from . import metrics, models
from .corpora import read_conllu
from .corpora.parallel import read_parallel
from .corpora.similarity import read_benchmark
from .corpora.vector_files import read_vectors, write_vectors
from .errors import InputError
from .models.doc2vec import Doc2VecConfig, Doc2VecModel, Doc2VecTask
from .models.labelling.pipeline import SequenceTaggingPipeline
from .models.labelling.task import TaggerCollator
from .models.language.pipeline import LanguageModelScoringPipeline
from .models.ner import NerConfig, NerForTokenClassification, NerTask
from .models.ngram import NgramConfig, NgramForCausalLM, NgramTask
from .models.soul import SoulConfig, SoulForCausalLM, SoulTask
from .models.spool import SpooledCorpus
from .models.tagger import TaggerConfig, TaggerForTokenClassification, TaggingTask
from .models.translator import TranslationTask, TranslatorConfig, TranslatorForSeq2SeqLM
from .models.translator.pipeline import TranslationPipeline
from .models.word2vec import Word2VecConfig, Word2VecModel, Word2VecTask
from .models.word2vec.pipeline import SentenceEmbeddingPipeline
from .tokenization import SentenceTokenizer, WordCharTokenizer, WordNgramTokenizer
from .tokenization.subwords import Bpe, Subwords, Unigram
from .training.vectors import train_vectors

models.register()

__all__ = [
    "Bpe",
    "Doc2VecConfig",
    "Doc2VecModel",
    "Doc2VecTask",
    "InputError",
    "LanguageModelScoringPipeline",
    "NerConfig",
    "NerForTokenClassification",
    "NerTask",
    "NgramConfig",
    "NgramForCausalLM",
    "NgramTask",
    "SentenceEmbeddingPipeline",
    "SentenceTokenizer",
    "SequenceTaggingPipeline",
    "SoulConfig",
    "SoulForCausalLM",
    "SoulTask",
    "SpooledCorpus",
    "Subwords",
    "TaggerCollator",
    "TaggerConfig",
    "TaggerForTokenClassification",
    "TaggingTask",
    "TranslationPipeline",
    "TranslationTask",
    "TranslatorConfig",
    "TranslatorForSeq2SeqLM",
    "Unigram",
    "Word2VecConfig",
    "Word2VecModel",
    "Word2VecTask",
    "WordCharTokenizer",
    "WordNgramTokenizer",
    "metrics",
    "read_benchmark",
    "read_conllu",
    "read_parallel",
    "read_vectors",
    "train_vectors",
    "write_vectors",
]
