"""The self-signed certificate for https, which browsers demand before they open a camera."""

import ipaddress
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from calibration.files import write_atomically
from web.hosts import network_addresses

FILE_NAME = "https.pem"  # the key, then the certificate
LIFETIME = timedelta(days=800)  # Apple's systems refuse more than 825
BACKDATED = timedelta(days=2)  # for a phone whose clock is behind
MAX_ADDRESSES = 16


class Certificate:
    """Every new certificate costs each phone another warning, so one is kept for as long as it will do."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._context: ssl.SSLContext | None = None
        self._addresses: list[str] = []
        self._expires = datetime.min.replace(tzinfo=UTC)
        with suppress(OSError, ValueError, x509.ExtensionNotFound):  # missing or damaged: made anew
            self._load()

    def context_for(self, address: str) -> ssl.SSLContext:
        """For a connection that came to this address of the machine. Raises `OSError`."""
        if self._context and address in self._addresses and datetime.now(UTC) < self._expires:
            return self._context
        # Earlier addresses stay, for a laptop that goes back and forth between home and the pub.
        addresses = list(dict.fromkeys([address, *network_addresses(), *self._addresses]))
        write_atomically(self._path, _self_signed(addresses[:MAX_ADDRESSES]), private=True)
        return self._load()

    def _load(self) -> ssl.SSLContext:
        certificate = x509.load_pem_x509_certificate(self._path.read_bytes())
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self._path)
        self._addresses = [str(address) for address in names.get_values_for_type(x509.IPAddress)]
        self._context, self._expires = context, certificate.not_valid_after_utc
        return context


def _self_signed(addresses: list[str]) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "shotrock")])
    host_names = ["localhost", f"{socket.gethostname().split('.')[0].lower()}.local"]
    names: list[x509.GeneralName] = [x509.DNSName(name) for name in host_names if name.isascii()]
    names += [x509.IPAddress(ipaddress.ip_address(address)) for address in addresses]
    start = datetime.now(UTC) - BACKDATED
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(start + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
