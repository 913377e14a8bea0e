"""How a pipeline splits text into words."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from spacy.attrs import ORTH, intify_attrs
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

if TYPE_CHECKING:
    from hf_models.tokenization.splitting import SplittingRules, WordSplitter

_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")
# spaCy takes time in the square of their length over runs of signs, such as "=====".
_LONG_CHUNK = re.compile(r"(?<!\S)\S{257,}")
_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


@registry.tokenizers("nnlp.WhitespaceTokenizer.v1")
def whitespace_tokenizer() -> Callable[[Language], Tokenizer]:
    """For text that is already split into words."""
    return _tokenizer_without_rules


def _tokenizer_without_rules(nlp: Language) -> Tokenizer:
    return Tokenizer(nlp.vocab)


def make_doc(nlp: Language, text: str) -> Doc:
    """As `nlp.make_doc`, but in linear time, and without its limit, which suits parsers."""
    if not _LONG_CHUNK.search(text) or not (splitter := _splitter(nlp.tokenizer)):
        return nlp.tokenizer(text)
    words, spaces, done = [], list[bool](), 0
    for start, end in [*splitter.spans(text), (len(text), len(text))]:
        if done < start:
            words.append(text[done:start])
            spaces.append(False)
        if start < end:
            words.append(text[start:end])
            spaces.append(text.startswith(" ", end))
            done = end + spaces[-1]
    doc = Doc(nlp.vocab, words, spaces)
    rest = nlp.tokenizer(_LONG_CHUNK.sub(lambda chunk: " " * len(chunk[0]), text))
    norms = {token.idx: token.norm_ for token in rest if not token.is_space}
    for token in doc:
        token.norm_ = norms.get(token.idx, token.norm_)
    return doc


@lru_cache(maxsize=1)
def _splitter(tokenizer: Any) -> "WordSplitter | None":
    from hf_models.tokenization.splitting import WordSplitter

    rules = splitting_rules(tokenizer)
    return None if rules is None else WordSplitter(rules)


def word_spans_of(nlp: Language) -> Callable[[str], list[tuple[int, int]]]:
    """Where the pipeline's tokenizer finds words in a text. White space is never a word."""
    return lambda text: [(t.idx, t.idx + len(t)) for t in make_doc(nlp, text) if not t.is_space]


def tokenizer_of(vocab: Vocab, rules: Any) -> Tokenizer:
    """The reverse of `splitting_rules`."""
    methods = {
        name: getattr(re.compile(rules[name]), name.partition("_")[2])
        for name in _PATTERNS
        if name in rules
    }
    exceptions = rules.get("exceptions", {}).items()
    return Tokenizer(
        vocab, {text: [{ORTH: w} for w in words] for text, words in exceptions}, **methods
    )


def splitting_rules(tokenizer: Any) -> "SplittingRules | None":
    """A tokenizer's rules as plain data, or None if it runs code of its own."""
    if type(tokenizer) is not Tokenizer:
        return None
    rules: dict[str, Any] = {}
    for name in _PATTERNS:
        if method := getattr(tokenizer, name):
            pattern = getattr(method, "__self__", None)
            if not isinstance(pattern, re.Pattern):
                return None
            flags = "".join(letter for letter, flag in _FLAGS.items() if pattern.flags & flag)
            rules[name] = f"(?{flags}){pattern.pattern}" if flags else pattern.pattern
    rules["exceptions"] = {
        text: [intify_attrs(token)[ORTH] for token in tokens]
        for text, tokens in (cast(Any, tokenizer).rules or {}).items()
    }
    return cast("SplittingRules", rules)
