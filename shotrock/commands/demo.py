"""`shotrock demo`: the scoreboard, following a video of a game."""

from shotrock.commands.serve import DEFAULT_PORT, EVERY_ADDRESS, Host, OpenBrowser, Port

EXAMPLES = """\
Examples:

shotrock demo

The game is played again and again, and none of it goes into your history.
"""


def demo(host: Host = EVERY_ADDRESS, port: Port = DEFAULT_PORT, open_browser: OpenBrowser = False) -> None:
    """Watch shotrock score a short video of a game, with no camera."""
    from shotrock.demo_game import demo_setup
    from shotrock.demo_server import demo_parts
    from shotrock.serving import Network, run_table

    run_table(Network(host, port), None, demo_setup(), demo_parts, open_browser=open_browser)
