"""Handing a model to someone else: by a folder, by a stand-in for the Hub, or as a package."""

import base64
import hashlib
import json
import os
import re
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import datasets
import pytest
import spacy
import torch
from huggingface_hub import ModelCard
from safetensors.torch import load_file
from transformers import AutoModelForTokenClassification, pipeline

from hf_models import InputError, NerTask, TaggingTask
from hf_models.models.kinds import KINDS

COMMIT = "c" * 40
FIXTURES = {
    "tagger": "trained",
    "ner": "trained_ner",
    "word2vec": "trained_vectors",
    "soul": "trained_soul",
    "translator": "trained_translator",
    "bert": "trained_bert",
    "textcat": "trained_textcat",
    "qa": "trained_qa",
}
ANNOTATIONS = """[
    [(t.pos_, t._.confidence, t._.logprob, t._.pieces, t.vector.tolist()) for t in doc],
    [(e.text, e._.confidence) for e in doc.ents], doc._.translation, doc.vector.tolist(),
    doc.cats, doc.tensor.tolist(), str(doc._.answer("Who?")),
    doc._.logprob, doc._.perplexity, doc._.unknown_words, doc._.pieces, doc._.translation_score,
    doc[:]._.translation,
]"""
TEXTS = ["The dog sees Anna Berg.", "", "Tea  milk\nking"]


class Hub(BaseHTTPRequestHandler):
    """As much of the Hub's protocol as one repository needs."""

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        answer = {"url": f"{self.server.url}/me/model"}
        if "/preupload/" in path:
            plain = {"uploadMode": "regular", "shouldIgnore": False}
            answer = {"files": [{**one, **plain} for one in json.loads(body)["files"]]}
        elif "/commit/" in path:
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    content = base64.b64decode(line["value"]["content"])
                    self.server.files[line["value"]["path"]] = content
            answer = {"commitUrl": f"{answer['url']}/commit/{COMMIT}", "commitOid": COMMIT}
        self.reply(json.dumps(answer).encode())

    def do_GET(self):
        path, files = urlsplit(self.path).path, self.server.files
        if found := re.search("/resolve/[^/]+/(.+)", path):
            self.reply(files.get(found[1]))
        elif "/tree/" in path:
            self.reply(None)
        else:
            about = {"id": "me/model", "sha": COMMIT, "siblings": [{"rfilename": n} for n in files]}
            self.reply(json.dumps(about).encode())

    do_HEAD = do_GET

    def reply(self, content):
        self.send_response(404 if content is None else 200)
        headers = {"X-Error-Code": "EntryNotFound"} if content is None else {}
        content = content or b""
        headers |= {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha1(content).hexdigest()}
        for name, value in {**headers, "Content-Length": str(len(content))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        own = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "home"), "HF_TOKEN": "hf_test"}
        others = {n: v for n, v in os.environ.items() if not n.startswith("HF_")}
        server.environment = {**others, **own, "HF_HUB_DISABLE_XET": "1", "NO_PROXY": "127.0.0.1"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_model_goes_to_the_hub_and_back(hub, trained, python, tmp_path):
    folder = str(trained / "nnlp_tagger")
    push = (
        f"import hf_models; hf_models.TaggingTask.from_pretrained({folder!r}).push_to_hub('model')"
    )
    python("-c", push, env=hub.environment)
    assert {"config.json", "model.safetensors", "vocabulary.json"} < hub.files.keys()
    card = hub.files["README.md"].decode()
    assert all(text in card for text in ("train.conllu", "`hidden_size` | `24`", "`upos`"))
    assert not any(str(trained.parent).encode() in content for content in hub.files.values())

    by_card = "\n".join(re.findall(r"```python\n(.*?)```", card, re.DOTALL))
    by_trust = """from transformers import pipeline
print(pipeline("sequence-tagging", model="me/model", trust_remote_code=True)("A text."))"""
    expected = f"{pipeline('sequence-tagging', model=folder)('A text.')}\n"
    for program in (by_card, by_trust):
        assert python("-c", program, env=hub.environment, cwd=tmp_path) == expected


def test_no_path_of_this_machine_is_saved(trained_vectors, checkpoints, train_on_sample):
    settings = f"--set=vectors={trained_vectors}", f"--set=encoder={checkpoints['bert']}"
    folder = train_on_sample("tagger", "conllu", *settings, "--set=epochs=1")
    private = str(trained_vectors.parents[1]).encode()
    assert not [p for p in folder.rglob("*") if p.is_file() and private in p.read_bytes()]
    assert spacy.load(folder)("Tea")[0].pos_


def test_the_auto_classes_need_only_trust(trained_translator, trained_qa, python, tmp_path):
    folder = str(trained_translator / "nnlp_translator")
    first = f"""from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
for auto in (AutoModelForSeq2SeqLM, AutoTokenizer):
    part = auto.from_pretrained({folder!r}, trust_remote_code=True)
    part.save_pretrained("again")
    print(type(part).__name__)"""
    second = f"""from transformers import pipeline
ask = pipeline("extractive-qa", model={str(trained_qa / "nnlp_qa")!r}, trust_remote_code=True)
print(ask("Who?", "tea Anna milk")["answer"])"""
    options = {"cwd": tmp_path, "env": {**os.environ, "HF_HOME": str(tmp_path)}}
    assert python("-c", first, **options) == "TranslatorForSeq2SeqLM\nTokenizersBackend\n"
    assert python("-c", second, **options) == "Anna\n"
    assert [path.name for path in tmp_path.glob("again/*.py")] == ["nnlp_remote.py"]


def test_the_card_is_true_safe_and_yields_to_an_author_s(task, tmp_path):
    card = tmp_path / "README.md"
    task.record_training(data={"train": "a|`b`\n<img src=x>.txt"}, scores={"score": 91.234})
    task.save_pretrained(tmp_path)
    assert "| `train` | `` a\\|`b` <img src=x>.txt `` |" in card.read_text()
    assert "| `All tags` | `91.23` |" in card.read_text()
    assert (tmp_path / "model.safetensors").stat().st_mode == card.stat().st_mode
    assert ModelCard.load(card).data.tags == ["spacy-nnlp", "tagger"]
    task.model.scorer.weight.data += 1
    task.save_pretrained(tmp_path)
    assert "91.23" not in card.read_text() + (tmp_path / "config.json").read_text()
    card.write_text("Mine")
    task.save_pretrained(tmp_path)
    assert card.read_text() == "Mine"


@pytest.mark.parametrize("kind", FIXTURES)
def test_each_file_that_is_cut_short_gets_one_clear_error(
    kind, request, nnlp, assert_refused, tmp_path
):
    folder = shutil.copytree(request.getfixturevalue(FIXTURES[kind]), tmp_path / "model")
    for path in (folder / KINDS[kind].factory).glob("[mctv]*"):
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2])
        assert_refused(nnlp("apply", folder, os.devnull), str(folder))
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"format_version": 99}, "upgrade spacy-nnlp"),
        ({"hidden_size": 7}, "do not fit config.json"),
        ({"num_layers": 1}, "do not fit config.json"),
        ({"num_layers": 3}, "lacks the weights"),
    ],
)
def test_a_config_that_does_not_fit_is_refused(trained, tmp_path, damage, message):
    config = shutil.copytree(trained / "nnlp_tagger", tmp_path / "model") / "config.json"
    config.write_text(json.dumps({**json.loads(config.read_text()), **damage}))
    for loader in (TaggingTask, AutoModelForTokenClassification):
        with pytest.raises(InputError, match=message):
            loader.from_pretrained(config.parent)


def test_another_model_s_tokenizer_is_refused(trained, trained_ner, tmp_path):
    folder = shutil.copytree(trained_ner / "nnlp_ner", tmp_path / "model")
    shutil.copy(trained / "nnlp_tagger" / "vocabulary.json", folder)
    with pytest.raises(InputError, match="take all the files from one model"):
        NerTask.from_pretrained(folder)


def test_pickled_weights_are_never_opened(trained, tmp_path):
    weights = shutil.copytree(trained / "nnlp_tagger", tmp_path / "model") / "model.safetensors"
    torch.save(load_file(weights), weights.with_name("pytorch_model.bin"))
    weights.unlink()
    with pytest.raises(OSError, match=r"model\.safetensors"):
        TaggingTask.from_pretrained(weights.parent)


@pytest.fixture(scope="module")
def everything(request, trained_pieces, tmp_path_factory):
    """The folder of a pipeline with one of each component."""
    nlp, folder = spacy.load(trained_pieces), tmp_path_factory.mktemp("everything")
    for kind, fixture in FIXTURES.items():
        name = KINDS[kind].factory
        nlp.add_pipe(name).from_pretrained(request.getfixturevalue(fixture) / name)
    nlp.to_disk(folder)
    return folder


def annotate(nlp, text):
    return json.dumps(eval(ANNOTATIONS, {"doc": nlp(text)}))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_every_component_runs_in_two_processes(method, everything, in_processes):
    one, two = in_processes(method, everything, TEXTS, ANNOTATIONS)
    assert one == two
    assert one[0][2].startswith("Der")


def test_every_component_runs_under_datasets_map(everything):
    nlp, data = spacy.load(everything), datasets.Dataset.from_dict({"text": TEXTS})
    expected = [annotate(nlp, text) for text in TEXTS]
    found = data.map(lambda row: {"found": annotate(nlp, row["text"])}, num_proc=2)
    assert list(found["found"]) == expected


def test_they_are_packaged_as_one(everything, python, tmp_path):
    python("-m", "spacy", "package", everything, tmp_path, "--name=all", "--build=wheel")
    with zipfile.ZipFile(next(tmp_path.glob("*/dist/*.whl"))) as archive:
        archive.extractall(tmp_path / "site")
    program = f"""import json, spacy
doc = spacy.load("en_all")({TEXTS[0]!r})
print(json.dumps({ANNOTATIONS}))"""
    assert (
        python("-c", program, cwd=tmp_path / "site")
        == annotate(spacy.load(everything), TEXTS[0]) + "\n"
    )
    command = "-m", "spacy_nnlp", "apply", "en_all", "--component=nnlp_pieces"
    assert (
        python(*command, input="tea", env={**os.environ, "PYTHONPATH": str(tmp_path / "site")})
        == "▁tea\n"
    )
