from contextlib import ExitStack

import pytest

from tests.scorer.live.tabletop import Tabletop


@pytest.fixture
def tabletop():
    """Sets up a table whose play reaches a follower as plain values."""
    with ExitStack() as tables:

        def tabletop(game, **options):
            made = Tabletop(game, **options)
            tables.callback(lambda: made.session.close())
            return made

        yield tabletop
