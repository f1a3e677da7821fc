"""The names and addresses by which this machine may be asked for."""

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

import ifaddr

HTTPS_PORT_KEY = "shotrock.https_port"  # in the WSGI environment; None without https
# Suffixes that routers and mDNS add, and under which no stranger can publish a name.
LOCAL_SUFFIXES = (
    "",
    ".local",
    ".lan",
    ".home",
    ".home.arpa",
    ".internal",
    ".localdomain",
    ".test",
    ".fritz.box",
)
# Containers, virtual machines and VPNs, as Linux and macOS name them and as Windows describes them.
_VIRTUAL_INTERFACE = re.compile(
    r"^(docker|br-|bridge|veth|virbr|vmnet|vboxnet|u?tun|tap|wg|zt)"
    r"|hyper-v|virtualbox|vmware|vpn|tunnel|tailscale|zerotier",
    re.IGNORECASE,
)


def own_hosts(extra: Iterable[str] = ()) -> Callable[[str], bool]:
    """Tells whether a Host header means this machine.

    A stranger's site can point its own name at this machine and so reach it from a player's browser.
    It cannot do so with a bare address, so every address passes, and a new lease needs no restart.
    """
    machine = socket.gethostname().lower()
    names = {stem + suffix for stem in (machine.split(".")[0], "shotrock") for suffix in LOCAL_SUFFIXES}
    names |= {"localhost", machine, *(host_name(name) for name in extra)}

    def is_own(host: str) -> bool:
        name = host_name(host)
        return bool(name) and (name in names or _address(name) is not None)

    return is_own


def host_name(host: str) -> str:
    """Without its port; empty if it is malformed."""
    try:
        return (
            ""
            if "@" in host
            else (urlsplit(host if "//" in host else f"//{host}").hostname or "").rstrip(".")
        )
    except ValueError:
        return ""


def is_loopback(name: str) -> bool:
    address = _address(name)
    if address is None:
        return name == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses that a phone could reach, likeliest first."""
    found = [
        (bool(_VIRTUAL_INTERFACE.search(adapter.nice_name)), ipaddress.ip_address(entry.ip))
        for adapter in ifaddr.get_adapters()
        for entry in adapter.ips
        if isinstance(entry.ip, str)  # an IPv6 address is a tuple
    ]
    found.sort(key=lambda pair: (pair[0], not pair[1].is_private))
    return [str(address) for _, address in found if not (address.is_loopback or address.is_link_local)]


def url(host: str, port: int, scheme: str = "http") -> str:
    is_default = (scheme, port) in (("http", 80), ("https", 443))
    return f"{scheme}://" + (f"[{host}]" if ":" in host else host) + ("" if is_default else f":{port}")


def reachable_url(bound_host: str, port: int) -> str:
    """The address to give to other screens."""
    if bound_host not in ("0.0.0.0", "::"):
        return url(bound_host, port)
    return url(next(iter(network_addresses()), "localhost"), port)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
