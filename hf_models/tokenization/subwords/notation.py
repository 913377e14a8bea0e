"""How text is written as symbols, and back, with nothing lost. All of it is in `tokenizer.json`."""

from tokenizers import Regex, Tokenizer, decoders, normalizers, pre_tokenizers
from tokenizers.models import Model

from .transliteration import from_latin, to_latin

SPACE = "▁"
SPECIAL_TOKENS = {
    "pad_token": "<pad>",
    "bos_token": "<s>",
    "eos_token": "</s>",
    "unk_token": "<unk>",
    "mask_token": "<mask>",
}
BYTES = [f"<0x{value:02X}>" for value in range(256)]
RESERVED = [*SPECIAL_TOKENS.values(), *BYTES]
"""The first pieces of every vocabulary."""

# A piece holds letters, digits or other signs, never two kinds. So no text spells a reserved one.
_RUN = rf"{SPACE}?(?:[\p{{L}}\p{{M}}]+|\p{{N}}+|[^{SPACE}\p{{L}}\p{{M}}\p{{N}}]+)"


def assemble(model: Model, transliterate: bool) -> Tokenizer:
    """Spaces become the symbol. That frees the space to mark a "▁" that was in the text."""
    tokenizer = Tokenizer(model)
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(SPACE, f" {SPACE}"),
            normalizers.Replace(Regex(f" (?!{SPACE})"), SPACE),
            normalizers.Prepend(SPACE),
            *(to_latin(SPACE) if transliterate else []),
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_RUN), "isolated")
    tokenizer.decoder = decoders.Sequence(
        [
            decoders.ByteFallback(),
            decoders.Fuse(),
            *(from_latin() if transliterate else []),
            decoders.Replace(Regex(f"(?<! ){SPACE}"), " "),
            decoders.Replace(f" {SPACE}", SPACE),
            decoders.Replace(Regex(r"\A "), ""),
        ]
    )
    return tokenizer
