import functools
import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
import torch
from hypothesis import settings
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoConfig, AutoModelForPreTraining, RobertaTokenizer
from typer.testing import CliRunner

from hf_models import TaggingTask, read_conllu
from hf_models.tokenization.word_pieces import learn_word_pieces
from spacy_nnlp.cli import app

ROOT = Path(__file__).parent.parent
TINY = {
    "char_dim": 8,
    "char_filters": 32,
    "spelling_dim": 24,
    "affix_buckets": 500,
    "word_dim": 8,
    "hidden_size": 24,
}
TOPICS = [
    ["dogs", "cats", "bark", "nap", "puppy"],
    ["king", "queen", "man", "woman", "crown"],
    ["café", "tea", "coffee", "milk", "sugar"],
    ["paris", "france", "rome", "italy", "city"],
]
IN_PROCESSES = """
import json, multiprocessing, sys, warnings
import spacy

if __name__ == "__main__":
    warnings.filterwarnings("error", ".*W109")
    multiprocessing.set_start_method(sys.argv[1])
    nlp, texts = spacy.load(sys.argv[2]), json.loads(sys.argv[3])
    runs = (nlp.pipe(texts, n_process=count, batch_size=1) for count in (1, 2))
    print(json.dumps([[{} for doc in docs] for docs in runs]))
"""

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
# Tests run in several processes, which share the cores.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _seeded():
    random.seed(0)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def train_file():
    return ROOT / "sample" / "train.conllu"


@pytest.fixture(scope="session")
def dev_file():
    return ROOT / "sample" / "dev.conllu"


@pytest.fixture(scope="session")
def sentences(train_file):
    return read_conllu(train_file)


@pytest.fixture(scope="session")
def tiny():
    return TINY


@pytest.fixture(scope="session")
def tiny_options():
    return [f"--set={name}={value}" for name, value in TINY.items()]


@pytest.fixture(scope="session")
def nnlp():
    """Runs the command in this process."""

    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, and returns its standard output."""

    def run(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def in_processes(python, tmp_path):
    """An expression's value for each `doc`, from one process and from two."""

    def run(method, folder, texts, expression):
        (tmp_path / "script.py").write_text(IN_PROCESSES.format(expression))
        return json.loads(python(tmp_path / "script.py", method, folder, json.dumps(texts)))

    return run


@pytest.fixture(scope="session")
def train_on_sample(tmp_path_factory, nnlp, tiny_options):
    def train(kind, suffix, *options):
        folder = tmp_path_factory.mktemp("trained") / kind
        train_file, dev_file = (ROOT / "sample" / f"{name}.{suffix}" for name in ("train", "dev"))
        files = [train_file, "--dev", dev_file, "--output", folder]
        quick = ["--lang=en", "--set=evaluations=3", "--set=learning_rate=0.02", *tiny_options]
        result = nnlp("train", kind, *files, *quick, *options)
        assert result.exit_code == 0, result.output
        return folder

    return train


@pytest.fixture(scope="session")
def trained(train_on_sample):
    """The folder of a small English tagger."""
    return train_on_sample("tagger", "conllu", "--set=epochs=30", "--set=crf_states=24")


@pytest.fixture(scope="session")
def trained_ner(train_on_sample):
    return train_on_sample("ner", "iob2", "--set=epochs=80", "--set=batch_words=80")


@pytest.fixture(scope="session")
def topic_texts():
    """Sentences that each keep to one of TOPICS, whose first words are the commonest."""
    draw = random.Random(0)
    topics = draw.choices(TOPICS, k=1500)
    return [" ".join(draw.choices(topic, [3, 2, 2, 1, 1], k=8)).capitalize() for topic in topics]


@pytest.fixture(scope="session")
def topic_file(topic_texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "topics.txt"
    path.write_text("\n".join(topic_texts), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def assert_knows_topics():
    def check(task):
        for word, *others in TOPICS:
            assert {found for found, _ in task.neighbours(word, len(others))} == set(others)

    return check


@pytest.fixture(scope="session")
def train_on_topics(tmp_path_factory, nnlp, topic_file):
    def train(kind, *options):
        folder = tmp_path_factory.mktemp("trained") / kind
        quick = {
            "bpe": [],
            "unigram": [],
            "ngram": ["order=3"],
            "soul": ["dim=16", "hidden_size=32", "epochs=4", "shortlist=10", "evaluations=2"],
        }.get(kind, ["dim=16", "epochs=10", "sample=0"])
        quick = ["--lang=en", *(f"--set={setting}" for setting in quick)]
        result = nnlp("train", kind, topic_file, "--output", folder, *quick, *options)
        assert result.exit_code == 0, result.output
        return folder

    return train


@pytest.fixture(scope="session")
def trained_vectors(train_on_topics):
    return train_on_topics("word2vec")


@pytest.fixture(scope="session")
def trained_paragraphs(train_on_topics):
    return train_on_topics("doc2vec")


@pytest.fixture(scope="session")
def trained_ngram(train_on_topics):
    return train_on_topics("ngram")


@pytest.fixture(scope="session")
def trained_soul(train_on_topics):
    return train_on_topics("soul")


@pytest.fixture(scope="session")
def trained_pieces(train_on_topics):
    return train_on_topics("unigram")


@pytest.fixture(scope="session")
def tiny_translator():
    sizes = {"hidden_size": 32, "heads": 1, "inner_size": 64}
    return {
        **sizes,
        "encoder_layers": 1,
        "decoder_layers": 2,
        "dropout": 0,
        "regularisation": 0,
    }


@pytest.fixture(scope="session")
def trained_translator(tmp_path_factory, nnlp, tiny_translator):
    folder = tmp_path_factory.mktemp("trained") / "translator"
    settings = {**tiny_translator, "epochs": 30, "learning_rate": 0.02, "evaluations": 4}
    files = ROOT / "sample" / "train.tsv", "--dev", ROOT / "sample" / "dev.tsv"
    options = (f"--set={name}={value}" for name, value in settings.items())
    result = nnlp("train", "translator", *files, "--lang=en", "--output", folder, *options)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def head_files(tmp_path_factory, topic_texts):
    """A toy corpus for each of textcat, qa and choice."""
    folder, draw = tmp_path_factory.mktemp("heads"), random.Random(0)
    names = {word: topic[0] for topic in TOPICS for word in topic}
    rows, questions, choices = ["text,label"], [], []
    for text in topic_texts[:120]:
        rows.append(f"{text},{names[text.split()[-1]]}")
        words, name = text.split(), draw.choice(["Anna", "Omar"])
        words.insert(draw.randrange(8), name)
        questions.append({"question": "Who?", "context": " ".join(words), "answers": [name]})
        endings = draw.sample(["tea", "the dog", "king"], 3)
        choices.append({"prompt": text, "choices": endings, "label": endings.index("tea")})
    files = {"textcat": folder / "a.csv", "qa": folder / "b.jsonl", "choice": folder / "c.jsonl"}
    lines = rows, map(json.dumps, questions), map(json.dumps, choices)
    for path, some in zip(files.values(), lines, strict=True):
        path.write_text("\n".join(some), encoding="utf-8")
    return files


@pytest.fixture(scope="session")
def checkpoints(tmp_path_factory, sentences, topic_texts):
    """Folders of a BERT and a RoBERTa with random weights, which read 40 pieces at a time."""
    texts = [*(" ".join(s["words"]) for s in sentences), *topic_texts[:50], *["Anna Omar Who?"] * 9]
    merges, specials = ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    merges.train_from_iterator(texts, 700, special_tokens=specials, show_progress=False)
    learnt = json.loads(merges.to_str())["model"]
    tokenizers = {
        "bert": learn_word_pieces(texts, 600, lowercase=False),
        "roberta": RobertaTokenizer(learnt["vocab"], list(map(tuple, learnt["merges"]))),
    }
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    quiet = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    folders = {}
    for name, tokenizer in tokenizers.items():
        config = AutoConfig.for_model(name, vocab_size=len(tokenizer), **sizes, **quiet)
        positions = 42 if name == "roberta" else 40
        config.update({"num_hidden_layers": 2, "max_position_embeddings": positions})
        config.initializer_range, folders[name] = 0.1, str(tmp_path_factory.mktemp(name))
        torch.manual_seed(0)
        AutoModelForPreTraining.from_config(config).save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


@pytest.fixture(scope="session")
def train_head(tmp_path_factory, nnlp, head_files):
    def train(kind, *settings):
        folder, file = tmp_path_factory.mktemp("trained") / kind, head_files[kind]
        options = (f"--set={one}" for one in ("evaluations=2", "batch_words=80", *settings))
        result = nnlp("train", kind, file, "--dev", file, "--lang=en", "--output", folder, *options)
        assert result.exit_code == 0, result.output
        return folder

    return train


@pytest.fixture(scope="session")
def trained_textcat(train_head, tiny):
    return train_head("textcat", "epochs=12", *(f"{name}={value}" for name, value in tiny.items()))


@pytest.fixture(scope="session")
def trained_qa(train_head, checkpoints):
    return train_head("qa", f"encoder={checkpoints['roberta']}", "epochs=6", "learning_rate=0.03")


@pytest.fixture(scope="session")
def trained_choice(train_head, checkpoints):
    return train_head("choice", f"encoder={checkpoints['bert']}", "epochs=2", "learning_rate=0.03")


@pytest.fixture(scope="session")
def tiny_encoders(tiny):
    """Settings for each kind of pretraining."""
    transformer = {"hidden_size": 32, "heads": 2, "num_layers": 1, "vocab_size": 300}
    quiet = {**tiny, "dropout": 0, "affix_dropout": 0, "word_dropout": 0, "char_dropout": 0}
    return {
        "elmo": {**quiet, "precision": "float32"},
        "cove": quiet,
        "bert": transformer,
        "xlm": transformer,
    }


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory, nnlp, tiny_encoders):
    """The folder of a small encoder of a kind."""

    @functools.cache
    def train(kind):
        folder = tmp_path_factory.mktemp("trained") / kind
        suffix = "tsv" if kind in ("cove", "xlm") else "conllu"
        files = ROOT / "sample" / f"train.{suffix}", "--dev", ROOT / "sample" / f"dev.{suffix}"
        settings = {**tiny_encoders[kind], "epochs": 8, "evaluations": 2, "learning_rate": 0.01}
        options = (f"--set={name}={value}" for name, value in settings.items())
        result = nnlp("train", kind, *files, "--lang=en", "--output", folder, *options)
        assert result.exit_code == 0, result.output
        return folder

    return train


@pytest.fixture(scope="session")
def trained_elmo(pretrained):
    return pretrained("elmo")


@pytest.fixture(scope="session")
def trained_bert(pretrained):
    return pretrained("bert")


@pytest.fixture(scope="session")
def assert_refused():
    def check(result, message):
        assert result.exit_code == 1
        assert result.stdout == ""
        assert result.stderr.count("\n") == 1
        assert message in result.stderr

    return check


@pytest.fixture(scope="session")
def nlp(trained):
    return spacy.load(trained)


@pytest.fixture
def task(trained):
    return TaggingTask.from_pretrained(trained / "nnlp_tagger")


@pytest.fixture
def write_conllu(tmp_path):
    """Writes sentences given as rows of "ID FORM UPOS XPOS FEATS"."""

    def write(*sentences, name="corpus.conllu"):
        def line(row):
            number, form, *tags = [*row.split(), "_", "_", "_"][:5]
            return "\t".join([number, form, "_", *tags, "_", "_", "_", "_"]) + "\n"

        path = tmp_path / name
        path.write_text("".join("".join(map(line, s)) + "\n" for s in sentences), encoding="utf-8")
        return path

    return write
