"""How a pipeline splits text into words."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

from spacy.attrs import ORTH, intify_attrs
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import registry

if TYPE_CHECKING:
    from hf_models.tokenization.splitting import SplittingRules

_PATTERNS = ("prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match")
_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}


@registry.tokenizers("nnlp.WhitespaceTokenizer.v1")
def whitespace_tokenizer() -> Callable[[Language], Tokenizer]:
    """For text that is already split into words."""
    return _tokenizer_without_rules


def _tokenizer_without_rules(nlp: Language) -> Tokenizer:
    return Tokenizer(nlp.vocab)


def word_spans_of(nlp: Language) -> Callable[[str], list[tuple[int, int]]]:
    """Where the pipeline's tokenizer finds words in a text. White space is never a word."""
    return lambda text: [(t.idx, t.idx + len(t)) for t in nlp.tokenizer(text) if not t.is_space]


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
