"""Install the package into a clean environment, and do its main job outside the checkout.

First from a built wheel, with a pipeline that `spacy package` made, and then from a git URL.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TRAIN = "train", "tagger", ROOT / "sample" / "train.conllu", "--lang=en", "--set=epochs=8"
LOAD = """
import spacy, hf_models, sys
assert hf_models.__file__.startswith(sys.prefix)
assert spacy.load("en_tagger")("The dog sleeps.")[0].pos_ == "DET"
"""


def main(work: Path) -> None:
    def run(*command: object) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run(list(map(str, command)), cwd=work, env=environment, check=True)

    # A copy of the files as they are, without what earlier builds left in the checkout.
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (work / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, work / "source" / name)
    run(sys.executable, "-m", "build", "--wheel", "--quiet", "--outdir=dist", "source")
    venv.create(work / "clean", with_pip=True)
    python, nnlp = (work / "clean" / "bin" / name for name in ("python", "nnlp"))
    install = python, "-m", "pip", "install", "--quiet", "--constraint", ROOT / "constraints.txt"
    run(*install, "build", *work.glob("dist/*.whl"))
    run(nnlp, *TRAIN, "--output=tagger", "--set=evaluations=1")
    run(nnlp, "evaluate", "tagger", ROOT / "sample" / "dev.conllu", "--report=report.html")
    run(python, "-m", "spacy", "package", "tagger", ".", "--name=tagger", "--build=wheel")
    run(*install, "--no-deps", *work.glob("en_tagger-*/dist/*.whl"))
    run(python, "-c", LOAD)

    run(*install, "--no-deps", "--force-reinstall", f"git+{ROOT.as_uri()}")
    run(nnlp, *TRAIN, "--output=again", "--set=evaluations=1")
    run(python, "-c", LOAD)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder).resolve())
