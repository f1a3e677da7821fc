from contextlib import ExitStack

import pytest

from tests.scorer.live.tabletop import Tabletop


@pytest.fixture
def tabletop():
    """Sets up a table with a camera over it, and an empty board in view."""
    with ExitStack() as tables:

        def tabletop(game, **options):
            made = Tabletop(game, **options)
            tables.callback(made.table.close)
            return made

        yield tabletop
