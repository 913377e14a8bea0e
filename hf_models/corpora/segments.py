"""Files whose lines correspond, one for one."""

from pathlib import Path

from ..errors import InputError
from .text import STANDARD_INPUT, read_lines


def read_aligned(*paths: str | Path) -> list[list[str]]:
    """Each file's segments. Only a line feed ends one, and empty ones are kept.

    Blank lines that a file has after the others' last line are not segments.
    """
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input can be read only once; give the others as files.")
    files = [[line for _, line in read_lines(path, newline="\n")] for path in paths]
    count = min(map(len, files))
    shortest = paths[list(map(len, files)).index(count)]
    for path, segments in zip(paths, files, strict=True):
        if any(map(str.strip, segments[count:])):
            sizes = {str(path): len(segments), str(shortest): count}
            first, second = sorted(sizes, key=list(map(str, paths)).index)
            raise InputError(
                f"{first} has {sizes[first]} lines and {second} has {sizes[second]}; "
                "give files with one line for each segment, in the same order."
            )
    return [segments[:count] for segments in files]
