"""The names and addresses by which this machine may be asked for."""

import ipaddress
import socket
import struct
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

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
_SIOCGIFADDR = 0x8915
_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "tun", "tailscale")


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
    """This machine's IPv4 addresses that a phone could reach, likeliest first. Nothing is sent."""
    found = []
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            for _, name in sorted(
                socket.if_nameindex(), key=lambda pair: pair[1].startswith(_VIRTUAL_INTERFACES)
            ):
                with suppress(OSError):  # the interface has no address
                    answer = fcntl.ioctl(probe, _SIOCGIFADDR, struct.pack("256s", name.encode()))
                    found.append(socket.inet_ntoa(answer[20:24]))
    else:
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    return [address for address in found if not is_loopback(address) and not address.startswith("169.254.")]


def url(host: str, port: int) -> str:
    return "http://" + (f"[{host}]" if ":" in host else host) + ("" if port == 80 else f":{port}")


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
