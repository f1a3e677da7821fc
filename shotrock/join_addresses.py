"""How a tablet reaches this box, for the join card on paper and in the terminal."""

import socket
from contextlib import suppress

from firmware.settings import installed
from firmware.wifi import wifi_name
from web.hosts import network_addresses, url
from web.routes.setup_card import JoinNetwork


def join_networks(port: int) -> list[JoinNetwork]:
    """The network that the box is on, and then its own hotspot if it has one."""
    settings = None
    with suppress(PermissionError):
        settings = installed()
    hotspot = settings.hotspot if settings else None
    # Only the installer makes sure that the name is announced.
    by_name = [url(f"{socket.gethostname().split('.')[0].lower()}.local", port)] if settings else []
    addresses = [address for address in network_addresses() if not hotspot or address != hotspot.address]
    networks = []
    if addresses or not hotspot:
        by_number = [url(address, port) for address in addresses[:1]]
        networks.append(JoinNetwork(wifi_name(), None, (*by_name, *by_number) or (url("localhost", port),)))
    if hotspot:
        networks.append(JoinNetwork(hotspot.name, hotspot.password, (url(hotspot.address, port),)))
    return networks
