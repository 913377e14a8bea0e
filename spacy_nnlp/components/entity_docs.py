"""Sentences with entities as Docs, and back."""

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from hf_models import NerTask
from hf_models.corpora import EntitySentence
from hf_models.entities import OUTSIDE, entities_of, sealed, settled

from .labelling import INSIDE, passage_of

# A Doc cannot hold an entity of which one end is unknown.
_PARTIAL_TAGS = "nnlp.partial_tags"


def sentence_to_doc(vocab: Vocab, sentence: EntitySentence) -> Doc:
    doc, tags = Doc(vocab, sentence["words"]), settled(sentence["ner"])
    if None in tags:
        doc.user_data[_PARTIAL_TAGS] = sentence["ner"]
    doc.set_ents(
        [Span(doc, *entity) for entity in entities_of(tags)],
        missing=[doc[i : i + 1] for i, tag in enumerate(tags) if not tag],
    )
    return doc


def doc_to_sentences(doc: Doc) -> list[EntitySentence]:
    """Split as in prediction, except that a gold entity stays whole."""
    if tags := doc.user_data.get(_PARTIAL_TAGS):
        return [EntitySentence(words=[token.text for token in doc], ner=list(tags))]
    tokens = [token for token in doc if not token.is_space]
    sentences: list[EntitySentence] = []
    for start, end in NerTask.sentence_ranges(passage_of(doc)):
        if not sentences or tokens[start].ent_iob != INSIDE:
            sentences.append(EntitySentence(words=[], ner=[]))
        sentences[-1]["words"] += [token.text for token in tokens[start:end]]
        sentences[-1]["ner"] += map(_tag, tokens[start:end])
    return [EntitySentence(words=s["words"], ner=sealed(s["ner"])) for s in sentences]


def _tag(token: Token) -> str | None:
    if not token.ent_iob:
        return None
    return f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else OUTSIDE
