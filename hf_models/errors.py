"""The error for input that a user can put right."""


class InputError(ValueError):
    """Its message is one line that names the place, the cause and the remedy."""
