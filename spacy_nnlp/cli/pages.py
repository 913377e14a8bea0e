"""Self-contained HTML pages, in which all that comes from users is escaped."""

from collections.abc import Iterator
from typing import Any


def render(template: str, **values: Any) -> Iterator[str]:
    """The page in pieces, each as soon as its values are known."""
    import jinja2  # Most commands write no page.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).generate(values)
