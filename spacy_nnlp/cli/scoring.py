"""Choosing the component that a file scores, and scoring it."""

import sys
from pathlib import Path
from typing import Any

from spacy.language import Language

from hf_models.corpora.iob import IOB_SUFFIXES
from hf_models.corpora.similarity import holds_benchmark, read_benchmark
from hf_models.corpora.text import format_suffix
from hf_models.errors import InputError

from ..corpus import is_labelled
from ..parallel_corpus import read_pairs
from ..splitting import word_spans_of
from ..text_corpus import read_whole_texts
from .pages import render
from .pipelines import LABELLERS, head_of, last_of
from .scorable import check_scorable, read_for_scoring
from .score_tables import Table, totals_table, type_table

Scored = tuple[dict[str, Any], Table]


def score_pipeline(
    nlp: Language, pipes: list[Any], file: Path, target: Path | None, report: Path | None, name: str
) -> Scored:
    pipe = _choose(pipes, file, target, bool(report))
    if pipe.factory_name in LABELLERS:
        labellers = [one for one in pipes if one.factory_name in LABELLERS]
        pipe, records = read_for_scoring(nlp, labellers, file)
    elif report:
        raise InputError("--report is for tags and entities; leave it out.")
    if len(pipes) > 1:
        print(f"Scoring {pipe.name}. For another, add --component NAME.", file=sys.stderr)
    if pipe.factory_name in LABELLERS:
        return _score_labels(pipe, records, report, model=name, corpus=file.name)
    return _SCORERS.get(pipe.factory_name, _score_records)(nlp, pipe, file, target)


def _choose(pipes: list[Any], file: Path, target: Path | None, wants_report: bool) -> Any:
    head, labeller = head_of(pipes), last_of(pipes, *LABELLERS)
    translator, language_model, vectors, pieces = (
        last_of(pipes, f"nnlp_{name}") for name in ("translator", "lm", "vectors", "pieces")
    )
    if target:
        if pipe := (head and head.takes_target and head) or translator or pieces:
            return pipe
        raise InputError("--target is for a translator, cove, xlm or subwords; leave it out.")
    has_tags = labeller and format_suffix(file) in (".conllu", *IOB_SUFFIXES)
    if labeller and (has_tags or wants_report or (is_labelled(file) and not head)):
        return labeller
    if not head and vectors and (not language_model or holds_benchmark(file)):
        return vectors
    return head or language_model or translator or labeller or pieces


def _score_records(nlp: Language, pipe: Any, file: Path, target: Path | None) -> Scored:
    records = read_pairs(nlp, file, target) if target else pipe.read(nlp, file)
    check_scorable(pipe, records, file)
    scores = pipe.task.evaluate(records, **getattr(pipe, "options", {}))
    return scores, totals_table(scores, pipe.task.score_name)


def _score_pieces(nlp: Language, pipe: Any, file: Path, target: Path | None) -> Scored:
    from hf_models.tokenization.subwords.scoring import score_subwords

    texts = (read_whole_texts(nlp, [path]) for path in (file, target) if path)
    scores = score_subwords(pipe.subwords, *texts)
    return scores, totals_table(scores, "Pieces a word")


def _score_vectors(nlp: Language, pipe: Any, file: Path, target: Path | None) -> Scored:
    benchmark = read_benchmark(file)
    check_scorable(pipe, benchmark, file)
    scores = pipe.task.evaluate(benchmark, pipe.cfg["pooling"], word_spans_of(nlp))
    return scores, totals_table(scores, "Accuracy" if "questions" in scores else None)


def _score_labels(pipe: Any, records: list[Any], report: Path | None, **names: str) -> Scored:
    from hf_models.models.labelling.analysis import analyse

    with pipe.task.remembering():
        scores, analysis = pipe.task.evaluate(records), analyse(pipe.task, records)
    scores["calibration_error"] = analysis.calibration_error
    totals, types = totals_table(scores, pipe.task.score_name), type_table(scores.get("types", {}))
    if report:
        page = render("report.html", **names, scores=totals, types=types, **analysis._asdict())
        report.write_text("".join(page), encoding="utf-8")
    return scores, [*totals, *([[""]] if types else []), *types]


_SCORERS = {"nnlp_pieces": _score_pieces, "nnlp_vectors": _score_vectors}
