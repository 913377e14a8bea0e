"""The manual's Python examples and `nnlp` commands run, on toy files and small models."""

import gzip
import json
import re
import shlex
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from hf_models import NerTask, read_parallel
from spacy_nnlp.components.entity_docs import sentence_to_doc

ROOT = Path(__file__).parents[2]
MODELS = {
    "my-tagger": "trained",
    "my-ner": "trained_ner",
    "my-vectors": "trained_vectors",
    "my-lm": "trained_ngram",
    "en-de": "trained_translator",
    "t5": "trained_translator",
    "my-pieces": "trained_pieces",
    "my-elmo": "trained_elmo",
    "my-bert": "trained_bert",
    "my-textcat": "trained_textcat",
    "my-qa": "trained_qa",
    "my-choice": "trained_choice",
}
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COUNTED = "ngram", "bpe", "unigram"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(page):
    """Each one's input, its arguments up to any pipe, and the file that takes its output."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    form = r'(?:echo "(.*)" \| )?nnlp ([^|>#]*)(?:> (\S+))?'
    return [found.groups() for line in lines if (found := re.match(form, line))]


@pytest.fixture(scope="module")
def toy_files(head_files, topic_texts):
    """The content of a file, by a pattern for its name."""
    sample, pairs = ROOT / "sample", read_parallel(ROOT / "sample" / "dev.tsv")
    vocab = spacy.blank("en").vocab
    docs = [sentence_to_doc(vocab, one) for one in NerTask.read(sample / "dev.iob2")]
    choices = map(json.loads, head_files["choice"].read_text().splitlines())
    rows = ([one["prompt"], *one["choices"], str(one["label"])] for one in choices)
    return {
        r"\.conllu": (sample / "dev.conllu").read_bytes(),
        r"\.iob2": (sample / "dev.iob2").read_bytes(),
        r"\.spacy": DocBin(docs=docs).to_bytes(),
        r"more\.jsonl": b'{"text": "Ann left.", "entities": [[0, 3, "PER"]]}',
        r"val\.jsonl": "\n".join(map(json.dumps, pairs)).encode(),
        r"\.json": head_files["qa"].read_bytes(),
        r"choices.*\.tsv": "\n".join(map("\t".join, rows)).encode(),
        r"\.tsv": (sample / "dev.tsv").read_bytes(),
        r"stsb.*": b"tea milk,coffee sugar,4\nthe king,the dogs,1\nrome city,paris city,3\n",
        r"\.csv": head_files["textcat"].read_bytes(),
        r"\.en$": "\n".join(pair["source"] for pair in pairs).encode(),
        r"\.de$": "\n".join(pair["target"] for pair in pairs).encode(),
        r"glove\.txt": b"tea 1 0\nking 0 1\n",
        r"\.nbest": b"0 ||| tea milk ||| f= 0 ||| -1\n",
        r"\.txt|more/": "\n".join(topic_texts[:60]).encode(),
    }


@pytest.fixture
def provide(toy_files, request, tmp_path, monkeypatch):
    """Makes the models and files that a text names."""
    (tmp_path / "sample").symlink_to(ROOT / "sample")
    monkeypatch.chdir(tmp_path)

    def provide(text):
        for name in re.findall(r"[\w.-]+/?", text):
            path = Path(name)
            if path.exists():
                continue
            if path.name in MODELS:
                path.symlink_to(request.getfixturevalue(MODELS[path.name]))
            elif content := next((c for p, c in toy_files.items() if re.search(p, name)), None):
                path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)

    return provide


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.stem)
def test_python_examples_run(page, provide):
    for example in blocks(page, "python"):
        provide(example)
        exec(example, {})


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) and p.stem != "benchmarks"], ids=lambda p: p.stem
)
def test_commands_run(page, provide, checkpoints, nnlp):
    for number, (text, line, output) in enumerate(commands(page)):
        line = re.sub(r"encoder=\S+/\S+", f"encoder={checkpoints['bert']}", line)
        line = line.replace("[", "").replace("]", "").replace("...", "")
        if line.startswith(("train", "import")):
            line = re.sub(r"--output \S+", f"--output new{number}", line)
        if line.startswith("train") and line.split()[1] not in COUNTED:
            line += " --set epochs=1" + " --set evaluations=1" * ("2vec" not in line)
        provide(line)
        Path("input").write_text(text or "")
        result = nnlp(*shlex.split(line), *["input"] * bool(text))
        assert result.exit_code == 0, (line, result.stderr)
        if output:
            Path(output).write_text(result.stdout, encoding="utf-8")
