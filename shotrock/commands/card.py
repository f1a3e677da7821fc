"""`shotrock card`."""

from pathlib import Path
from typing import Annotated

import typer

from shotrock.commands import options

EXAMPLES = """\
Examples:

sudo shotrock card

shotrock card --port 8000 --data-dir ~/curling
"""

ServerPort = Annotated[
    int | None, typer.Option(metavar="P", min=1, max=65535, help="Without it: the service's, or 8000.")
]
ServerFolder = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Without it: the service's, or your own data folder.")
]


def card(port: ServerPort = None, data_dir: ServerFolder = None) -> None:
    """Show the table's network, address, PIN and join code."""
    import segno

    from scorer.storage.codec import RecordError
    from shotrock.join_addresses import join_networks
    from shotrock.service import find_service
    from web.auth import Access

    service = find_service(port, data_dir)
    try:
        with service.as_its_user():
            access = Access(service.data_dir)
    except RecordError as error:
        options.stop(str(error), 1)
    networks = join_networks(service.port)
    # Not every Android finds a .local name, so the code on the screen carries the number.
    segno.make_qr(access.join_url(networks[0].addresses[-1]), error="l").terminal(compact=True, border=2)
    for network in networks:
        if network.password:
            typer.echo(f'With no known network in reach, join "{network.name}", password {network.password}:')
        else:
            typer.echo(f'On the Wi-Fi "{network.name}":' if network.name else "On this machine's network:")
        typer.echo(f"  open {' or '.join(network.addresses)}")
    typer.echo(f"PIN {access.pin[:3]} {access.pin[3:]}, or scan the code.")
    typer.echo(f"To print this as a card: {networks[0].addresses[0]}/setup/card")
