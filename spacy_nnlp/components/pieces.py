"""The `nnlp_pieces` component."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.util import minibatch

from hf_models.errors import InputError
from hf_models.folders import component_folder
from hf_models.ragged import Ragged
from hf_models.settings import check_settings
from hf_models.tokenization.subwords import SUBWORD_KINDS, Subwords, SubwordSettings
from hf_models.tokenization.subwords.alignment import PieceAligner
from hf_models.tokenization.subwords.scoring import score_subwords

from ..folder_bytes import folder_to_bytes, load_from_bytes
from ..text_corpus import whole_corpus
from .extensions import declare_extensions, extension_key

declare_extensions((Token, "pieces"), (Doc, "pieces"))


class PiecesPipe(Pipe):
    """Sets `doc._.pieces`, and `token._.pieces` to those that overlap the token.

    On disk the component is a tokenizer's `save_pretrained` folder.
    """

    factory_name = "nnlp_pieces"

    def __init__(self, name: str, kind: str, settings: dict[str, Any]) -> None:
        if kind not in SUBWORD_KINDS:
            raise InputError(f"Unknown kind {kind!r}; choose from {', '.join(SUBWORD_KINDS)}.")
        self.name, self._kind = name, kind
        (self._settings,) = check_settings(settings, SubwordSettings)
        self._subwords: Subwords | None = None

    @property
    def subwords(self) -> Any:
        """The `Bpe` or `Unigram`."""
        if self._subwords is None:
            raise ValueError(
                "This component has no vocabulary yet; "
                "call nlp.initialize(get_examples), or the component's from_pretrained."
            )
        return self._subwords

    @subwords.setter
    def subwords(self, subwords: Subwords) -> None:
        self._subwords, self._aligner = subwords, PieceAligner(subwords)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            ids = Ragged.of(self.subwords.encode(doc.text for doc in docs))
            tables = [doc.to_array(["IDX", "LENGTH"]) for doc in docs]
            ends = Ragged.of([table.sum(axis=1) for table in tables])
            pieces = self.subwords.pieces(ids.values.tolist())
            groups = (pieces[a:b] for a, b in self._aligner.ranges(ids, ends).tolist())
            for doc, table, (first, stop) in zip(docs, tables, ids.ranges.tolist(), strict=True):
                keys = (extension_key("pieces", start) for start in table[:, 0].tolist())
                doc.user_data[extension_key("pieces")] = pieces[first:stop]
                doc.user_data.update(zip(keys, groups, strict=False))
                yield doc

    def totals(self, doc: Doc) -> dict[str, Any]:
        return {"pieces": doc._.pieces}

    def build(self, texts: Iterable[str]) -> None:
        self.subwords = SUBWORD_KINDS[self._kind].train(texts, **self._settings)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.build(example.reference.text for example in whole_corpus(get_examples, nlp))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        texts = [example.reference.text for example in examples]
        has_words = any(map(str.strip, texts))
        return {
            "pieces_per_word": score_subwords(self.subwords, texts)["score"] if has_words else None
        }

    def from_pretrained(self, name_or_path: str | Path, **options: Any) -> Self:
        """Take the vocabulary in a folder, as a `TaskPipe` takes its model."""
        folder = component_folder(name_or_path, self.factory_name)
        self.subwords = Subwords.from_pretrained(folder, **options)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        if self._subwords:
            self._subwords.save_pretrained(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_pretrained(path) if any(Path(path).iterdir()) else self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return folder_to_bytes(self.to_disk)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        load_from_bytes(bytes_data, self.from_pretrained)
        return self
