"""The one error that users are meant to see."""

import re

# A message ends its cure with the keyword, "(member=)", which each front end rewords.
KEYWORD_HINT = re.compile(r" \((\w+)=(\S*)\)(?=\.)")


class InputError(ValueError):
    """A fault in what a user supplied. The message names the cause and the cure."""
