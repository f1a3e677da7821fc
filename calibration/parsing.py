"""Names and counts as people type them, read alike in profiles, flags and forms."""

import re
from collections.abc import Collection, Sequence

MAX_PIECES = 16  # a side


def parse_word(text: object, known: Collection[str] | None) -> str:
    """The word in lower case. With `known` None, any word will do."""
    word = str(text).strip().lower()
    if known is not None and word not in known:
        raise ValueError(f"cannot be {text!r}; choose from {', '.join(known)}")
    return word


def parse_teams(teams: object, known: Collection[str] | None) -> tuple[str, str]:
    """From a list, or from text such as "red,blue"."""
    listed = re.findall(r"[^\s,;]+", teams) if isinstance(teams, str) else teams
    if not isinstance(listed, Sequence) or len(listed) != 2:
        raise ValueError('must be two colours, such as "red,blue"')
    first, second = (parse_word(team, known) for team in listed)
    if first == second:
        raise ValueError("must be two different colours")
    return first, second


def parse_pieces(pieces: object) -> int:
    found = re.fullmatch(r"\s*(\d{1,3})(\.0)?\s*", str(pieces))
    if found is None or not 1 <= int(found[1]) <= MAX_PIECES:
        raise ValueError(f"must be a whole number from 1 to {MAX_PIECES}, counting one side's")
    return int(found[1])
