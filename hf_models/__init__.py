"""Small models for transformers. The import registers their Auto classes and pipelines."""

from . import metrics
from .corpora import read_conllu
from .corpora.parallel import read_parallel
from .corpora.similarity import read_benchmark
from .corpora.vector_files import read_vectors, write_vectors
from .errors import InputError
from .models import kinds  # noqa: F401 - it registers them
from .models.bert import BertTask
from .models.choice import ChoiceTask
from .models.choice.pipeline import MultipleChoicePipeline
from .models.cove import CoveConfig, CoveModel, CoveTask
from .models.doc2vec import Doc2VecConfig, Doc2VecModel, Doc2VecTask
from .models.elmo import ElmoConfig, ElmoModel, ElmoTask
from .models.encoders.task import EncoderTask
from .models.labelling.pipeline import SequenceTaggingPipeline
from .models.language.pipeline import LanguageModelScoringPipeline
from .models.ner import NerConfig, NerForTokenClassification, NerTask
from .models.ngram import NgramConfig, NgramForCausalLM, NgramTask
from .models.qa import QaTask
from .models.qa.pipeline import QuestionAnsweringPipeline
from .models.soul import SoulConfig, SoulForCausalLM, SoulTask
from .models.spool import SpooledCorpus
from .models.tagger import TaggerConfig, TaggerForTokenClassification, TaggingTask
from .models.textcat import TextcatConfig, TextcatForSequenceClassification, TextcatTask
from .models.translator import TranslationTask, TranslatorConfig, TranslatorForSeq2SeqLM
from .models.translator.pipeline import TranslationPipeline
from .models.word2vec import Word2VecConfig, Word2VecModel, Word2VecTask
from .models.word2vec.pipeline import SentenceEmbeddingPipeline
from .models.xlm import XlmTask
from .tokenization.sentence_words import SentenceTokenizer
from .tokenization.subwords import Bpe, Subwords, Unigram
from .tokenization.word_char import WordCharTokenizer
from .tokenization.word_ngram import WordNgramTokenizer
from .training.vectors import train_vectors

__all__ = [
    "BertTask",
    "Bpe",
    "ChoiceTask",
    "CoveConfig",
    "CoveModel",
    "CoveTask",
    "Doc2VecConfig",
    "Doc2VecModel",
    "Doc2VecTask",
    "ElmoConfig",
    "ElmoModel",
    "ElmoTask",
    "EncoderTask",
    "InputError",
    "LanguageModelScoringPipeline",
    "MultipleChoicePipeline",
    "NerConfig",
    "NerForTokenClassification",
    "NerTask",
    "NgramConfig",
    "NgramForCausalLM",
    "NgramTask",
    "QaTask",
    "QuestionAnsweringPipeline",
    "SentenceEmbeddingPipeline",
    "SentenceTokenizer",
    "SequenceTaggingPipeline",
    "SoulConfig",
    "SoulForCausalLM",
    "SoulTask",
    "SpooledCorpus",
    "Subwords",
    "TaggerConfig",
    "TaggerForTokenClassification",
    "TaggingTask",
    "TextcatConfig",
    "TextcatForSequenceClassification",
    "TextcatTask",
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
    "XlmTask",
    "metrics",
    "read_benchmark",
    "read_conllu",
    "read_parallel",
    "read_vectors",
    "train_vectors",
    "write_vectors",
]
