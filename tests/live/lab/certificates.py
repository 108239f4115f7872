"""Throw-away keys and certificates."""

import base64
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path


class Authority:
    """A certificate authority that keeps its files in a folder of its own."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _distinguished_name(folder.name, group=None)
        request = x509.CertificateBuilder().subject_name(self._name)
        request = request.add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        self.certificate = self._sign(request, self._key).certificate

    @property
    def bundle(self) -> str:
        """The value for a `caBundle`."""
        return base64.b64encode(self.certificate.read_bytes()).decode()

    def client(self, user: str, group: str | None = None) -> Identity:
        request = x509.CertificateBuilder().subject_name(_distinguished_name(user, group))
        return self._sign(request, ec.generate_private_key(ec.SECP256R1()))

    def server(self, host: str) -> Identity:
        name = x509.IPAddress(ip_address(host)) if host[0].isdigit() else x509.DNSName(host)
        request = x509.CertificateBuilder().subject_name(_distinguished_name(host, group=None))
        request = request.add_extension(x509.SubjectAlternativeName([name]), critical=False)
        return self._sign(request, ec.generate_private_key(ec.SECP256R1()))

    def _sign(self, request: x509.CertificateBuilder, key: ec.EllipticCurvePrivateKey) -> Identity:
        now = datetime.now(UTC)
        certificate = (
            request.issuer_name(self._name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(hours=1))
            .not_valid_after(now + timedelta(days=365))
            .sign(self._key, hashes.SHA256())
        )
        stem = certificate.serial_number
        identity = Identity(self._folder / f"{stem}.crt", self._folder / f"{stem}.key")
        pem = serialization.Encoding.PEM
        identity.certificate.write_bytes(certificate.public_bytes(pem))
        identity.key.write_bytes(
            key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
        )
        return identity


def _distinguished_name(common_name: str, group: str | None) -> x509.Name:
    groups = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group)] if group else []
    return x509.Name([*groups, x509.NameAttribute(NameOID.COMMON_NAME, common_name)])
