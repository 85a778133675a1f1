"""The one error that users are meant to see."""


class InputError(ValueError):
    """A fault in what a user supplied. The message names the cause and the cure."""
