"""From sources to their ranked translations: segmentations, search and rescoring."""

from typing import Any

from .codecs import Codec, clean_source
from .decoding import Decoding
from .documents import Candidate
from .search import Engine, Hypothesis, Search


def rank_translations(
    texts: list[str], *, codec: Codec, engine: Engine, options: Decoding, longest: int
) -> list[list[Candidate]]:
    """A text of over `longest` pieces gets none, unless it is one character."""
    sources = [(options.prefix or "") + clean_source(text) for text in texts]
    owners, inputs = [], []
    for index, (source, ids) in enumerate(zip(sources, codec.sources(sources), strict=True)):
        if len(ids) <= longest or len(texts[index]) == 1:
            ways = [ids]
            if options.segmentations > 1:
                others = codec.segmentations(source, options.segmentations)[1:]
                ways += (way for way in others if len(way) <= longest)
            owners += [index] * len(ways)
            inputs += ways

    rescorer, beams = options.rescorer(), max(options.beams, options.n_best)
    how = Search(beams, beams if rescorer or options.n_best else 1, options.length_penalty or 0)
    results = engine.search(inputs, how)
    hypotheses = [one for own in results for one in own]
    outputs = [
        " ".join(text.splitlines()).strip() for text in codec.decode([h.ids for h in hypotheses])
    ]
    scores = _scores(hypotheses, outputs, rescorer, options.lm_weight, how)
    end, scored = codec.tokenizer.eos_token_id, zip(outputs, scores, strict=True)

    ranked: list[list[Candidate]] = [[] for _ in texts]
    for owner, ids, own in zip(owners, inputs, results, strict=True):
        ranked[owner] += (Candidate(*next(scored), end in h.ids[-1:], ids, h.ids) for h in own)
    return list(map(_distinct, ranked))


def _scores(
    hypotheses: list[Hypothesis], outputs: list[str], rescorer: Any, weight: float, how: Search
) -> Any:
    if not (rescorer and weight):
        return [one.score for one in hypotheses]
    fluency = (found["logprob"] for found in rescorer.score(outputs))
    return [
        h.score + weight * own / len(h.ids) ** how.length_penalty
        for h, own in zip(hypotheses, fluency, strict=True)
    ]


def _distinct(candidates: list[Candidate]) -> list[Candidate]:
    """Best first. Different pieces can spell one text, and unfinished ones are a last resort."""
    best: dict[str, Candidate] = {}
    for one in sorted([c for c in candidates if c.is_whole] or candidates, key=lambda c: -c.score):
        best.setdefault(one.text, one)
    return list(best.values())
