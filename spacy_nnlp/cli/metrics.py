"""`nnlp metrics`"""

import sys
from typing import Annotated, Any
from unicodedata import normalize

import typer

from .options import AsJson, Seed

_HEADINGS = {
    "bleu": "BLEU",
    "chrf": "chrF2",
    "chrf3": "chrF3",
    "chrf++": "chrF++",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rouge": "ROUGE-L",
    "meteor": "METEOR",
    "wer": "WER",
    "cer": "CER",
}


def metrics(
    hypotheses: Annotated[str, typer.Argument(help="A segment a line. - is standard input.")],
    references: Annotated[list[str], typer.Argument(help="Each has a line for every segment.")],
    compare: Annotated[
        str | None, typer.Option(metavar="FILE", help="A baseline's output, for a paired test.")
    ] = None,
    lang: Annotated[str, typer.Option(help="The texts' language, for stems and words.")] = "en",
    lowercase: Annotated[
        bool, typer.Option("--lowercase", help="Ignore case in BLEU, chrF, WER and CER too.")
    ] = False,
    tokenize: Annotated[
        str | None, typer.Option(help="For BLEU and METEOR: 13a, intl, char, zh or none.")
    ] = None,
    synonyms: Annotated[
        bool, typer.Option("--synonyms", help="Add METEOR's stage that needs WordNet.")
    ] = False,
    resamples: Annotated[
        int, typer.Option(min=100, max=1_000_000, help="For the intervals and the test.")
    ] = 1000,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Score text against references: BLEU, chrF, ROUGE, METEOR and error rates."""
    from hf_models.corpora.json_output import to_json
    from hf_models.corpora.segments import read_aligned
    from hf_models.errors import InputError
    from hf_models.metrics.comparison.report import report, report_scorers
    from hf_models.metrics.comparison.words import has_few_spaces

    scorers = report_scorers(lang, lowercase, tokenize, synonyms)
    systems = [hypotheses, compare] if compare else [hypotheses]
    lines = list(zip(*read_aligned(*systems, *references), strict=True))
    segments = [[normalize("NFC", t) for t in line] for line in lines if any(map(str.strip, line))]
    if not segments:
        raise InputError(f"{references[0]} has no text; give files with a segment a line.")
    if lang == "en" and not tokenize and has_few_spaces(line[-1] for line in segments):
        print("The text has few spaces; set --lang, such as zh or ja.", file=sys.stderr)
    if blank := len(lines) - len(segments):
        print(f"Lines that are blank in every file, and so not scored: {blank}.", file=sys.stderr)
    predictions, *baseline = ([line[i] for line in segments] for i in range(len(systems)))
    wanted = [line[len(systems) :] for line in segments]
    table = report(scorers, predictions, wanted, next(iter(baseline), None), resamples, seed)
    if as_json:
        print(to_json(table))
        return
    columns = f"{'Score':>8}  {'95% interval':<16}"
    compared = f"{'Baseline':>8}  {'95% interval':<16}{'p':<10}" if compare else ""
    print(f"{'Metric':<8}{columns}{compared}Signature")
    for name, row in table.items():
        compared = f"{_cells(row['baseline'])}{row['p_value']:<10.3g}" if compare else ""
        print(f"{_HEADINGS[name]:<8}{_cells(row)}{compared}{row['signature']}")


def _cells(row: dict[str, Any]) -> str:
    return f"{row['score']:8.2f}  " + f"{row['low']:.2f} - {row['high']:.2f}".ljust(15) + " "
