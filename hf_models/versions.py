"""The version of the format in which models are saved."""

from .errors import InputError

FORMAT_VERSION = 4


def check_format_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"This model has format version {version}, and this release reads "
            f"up to {FORMAT_VERSION}; upgrade spacy-nnlp."
        )
