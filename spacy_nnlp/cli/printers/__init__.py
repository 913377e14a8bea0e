"""What `nnlp apply` prints. A printer takes a request and a component, and gives lines."""

from collections.abc import Callable, Iterator
from typing import Any

from hf_models.errors import InputError

from ..pipelines import HEADS, LABELLERS, last_of
from . import annotations, heads, pieces, scores, translations, vectors
from .request import Request

# Of several components with no tags or entities, the first of these has the text format.
_PRINTERS = {
    ("nnlp_translator",): translations.print_translations,
    ("nnlp_lm",): scores.print_scores,
    ("nnlp_vectors",): vectors.print_text_vectors,
    HEADS: heads.print_heads,
    ("nnlp_pieces",): pieces.print_pieces,
    ("nnlp_encoder",): vectors.print_word_vectors,
}
_WITH_ALTERNATIVES = (*LABELLERS, "nnlp_translator", "nnlp_pieces")


def lines_for(request: Request, model: str) -> Iterator[str]:
    names, wanted = [pipe.factory_name for pipe in request.pipes], request.output_format
    has_labels, translates = last_of(request.pipes, *LABELLERS), "nnlp_translator" in names
    if wanted not in ("text", "jsonl") and not (has_labels or (translates and wanted == "html")):
        raise InputError(f"{model} gives no tags; use --format text or jsonl.")
    if request.as_json:
        is_joint = has_labels or (len(names) > 1 and not {*names} <= {*HEADS, "nnlp_encoder"})
    else:
        is_joint = has_labels and (wanted == "conllu" or not translates)
    printer: Callable[[Request, Any], Iterator[str]] = annotations.print_annotations
    pipe = has_labels or last_of(request.pipes, "nnlp_translator")
    if not is_joint:
        kinds = next(kinds for kinds in _PRINTERS if last_of(request.pipes, *kinds))
        pipe, printer = last_of(request.pipes, *kinds), _PRINTERS[kinds]
    if request.n_best and not (pipe and pipe.factory_name in _WITH_ALTERNATIVES):
        raise InputError(f"{model} gives no tags; leave out --n-best.")
    return printer(request, pipe)
