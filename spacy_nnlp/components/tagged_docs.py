"""Tagged sentences as Docs, and back."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote

from spacy.tokens import Doc, MorphAnalysis, Token
from spacy.vocab import Vocab

from hf_models.corpora.conllu import canonical_feats
from hf_models.corpora.tagged import NO_FEATURES, TaggedSentence, tags_of

_CONTRACTIONS = "nnlp.contractions"
# spaCy holds features only as Name=Value, so a tag such as N;NOM;SG becomes one value.
_WHOLE_TAG = "Feats="
_ESCAPES = {ord(character): f"%{ord(character):X}" for character in "%,|"}


def feats_to_morph(feats: str) -> str:
    if feats == NO_FEATURES or "=" in feats:
        return feats
    return _WHOLE_TAG + feats.translate(_ESCAPES)


@lru_cache(maxsize=16384)
def morph_to_feats(morph: str) -> str:
    if morph.startswith(_WHOLE_TAG) and "|" not in morph:
        return unquote(morph.removeprefix(_WHOLE_TAG))
    return canonical_feats(morph.split("|")) if morph else NO_FEATURES


def sentence_to_doc(vocab: Vocab, sentence: TaggedSentence) -> Doc:
    doc = Doc(vocab, sentence["words"])
    for token, (upos, xpos, feats) in zip(doc, tags_of(sentence), strict=True):
        token.pos_, token.tag_ = upos or "", xpos or ""
        if feats:
            token.morph = MorphAnalysis(vocab, feats_to_morph(feats))
    doc.user_data[_CONTRACTIONS] = sentence.get("contractions", [])
    return doc


def tokens_to_sentence(tokens: Sequence[Token]) -> TaggedSentence:
    return TaggedSentence(
        words=[token.text for token in tokens],
        upos=[token.pos_ or None for token in tokens],
        xpos=[token.tag_ or None for token in tokens],
        feats=[morph_to_feats(str(token.morph)) if token.has_morph() else None for token in tokens],
    )


def doc_to_sentences(doc: Doc) -> list[TaggedSentence]:
    sentences = list(map(tokens_to_sentence, word_tokens(doc)))
    if len(sentences) == 1 and len(sentences[0]["words"]) == len(doc):
        sentences[0]["contractions"] = doc.user_data.get(_CONTRACTIONS, [])
    return sentences


def word_tokens(doc: Doc) -> list[list[Token]]:
    """Each sentence's tokens, less white space. A Doc with no boundaries is one sentence."""
    spans: Iterable[Iterable[Token]] = doc.sents if doc.has_annotation("SENT_START") else [doc]
    return [tokens for span in spans if (tokens := [t for t in span if not t.is_space])]
