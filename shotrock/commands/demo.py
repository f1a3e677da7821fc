"""`shotrock demo`: the scoreboard, following a filmed game."""

from typing import TYPE_CHECKING

from shotrock.commands.serve import EVERY_ADDRESS, USUAL_PORT, Host, Parts, Port, run_table

if TYPE_CHECKING:
    from scorer.table import Table

EXAMPLES = """\
Examples:

shotrock demo

The game is played again and again, and none of it goes into your history.
"""


def demo(host: Host = EVERY_ADDRESS, port: Port = USUAL_PORT) -> None:
    """Watch shotrock score a short filmed game, with no camera."""
    from shotrock.show import Show, demo_setup
    from web import live

    def parts(table: "Table") -> Parts:
        show = Show(table)
        return Parts(show.loop, [live.plugin(show.loop.follower)], [show.loop])

    run_table(host, port, None, demo_setup(), parts)
