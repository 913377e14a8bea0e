PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: install demo test lint check-install

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; set PYTHON.")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt torch
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,bench]'
	@touch $@

demo: install
	$(BIN)/nnlp train tagger sample/train.conllu --dev sample/dev.conllu --lang en --output demo-tagger --overwrite
	echo "Time goes by slowly. She doesn't paint old boats." | $(BIN)/nnlp apply demo-tagger
	$(BIN)/nnlp train ner sample/train.iob2 --dev sample/dev.iob2 --lang en --output demo-ner --overwrite --set batch_words=40
	echo "Clara Marsh left Acme and moved to Oslo." | $(BIN)/nnlp apply demo-ner
	$(BIN)/nnlp train word2vec sample/train.conllu --lang en --output demo-vectors --overwrite --set min_count=2 --set dim=16
	$(BIN)/nnlp neighbours demo-vectors she --count 3
	$(BIN)/nnlp train ngram sample/train.conllu --dev sample/dev.conllu --lang en --output demo-lm --overwrite
	printf 'She paints old boats.\nBoats old paints she.\n' | $(BIN)/nnlp apply demo-lm
	$(BIN)/nnlp train translator sample/train.tsv --dev sample/dev.tsv --lang en --output demo-translator --overwrite --set epochs=8 --set evaluations=4
	echo "Today the old dog sees the cat. Has the child seen the bird?" | $(BIN)/nnlp apply demo-translator
	@echo "Those models learnt from a few hundred model-labelled sentences. On a real treebank, run:"
	@echo "  $(BIN)/nnlp train tagger en_ewt-ud-train.conllu --dev en_ewt-ud-dev.conllu --lang en --output my-tagger"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

test: lint
	$(BIN)/python -m pip install --quiet --constraint constraints.txt kenlm
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile
	$(BIN)/python -m pytest tests/devices --confcutdir tests/devices

check-install: install
	$(BIN)/python scripts/check_install.py
