"""Addresses and certificates, as the site, the practice server and their clients take them."""

from __future__ import annotations

import ipaddress
import re
import ssl
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from upcard_server.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


class Tls(NamedTuple):
    """A server's PEM files, from `checked_tls`."""

    certificate: Path
    key: Path


def checked_tls(certificate: Path | None, key: Path | None) -> Tls | None:
    """What `--tls-cert` and `--tls-key` name, if the two belong together."""
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise InputError("--tls-cert and --tls-key go together. Give both.")
    try:
        # An empty password, or OpenSSL would ask for one at the terminal.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, "")
    except OSError as error:
        cause = "not a certificate and its key" if isinstance(error, ssl.SSLError) else None
        raise InputError(
            f"{certificate} and {key}: {cause or error.strerror}. "
            "Give a PEM certificate, and its key without a passphrase."
        ) from None
    return Tls(certificate, key)


class PublicUrl(NamedTuple):
    """Where visitors reach the site, from `checked_public_url`. As text, it is their origin."""

    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        """The host and the port, as a browser writes them."""
        return host_and_port(self.host, self.port).removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


def checked_public_url(text: str, takes_tokens: bool) -> PublicUrl:
    """What `--public-url` names."""
    try:
        parts = urlsplit(text.strip())
        host = parts.hostname or ""
        host = str(ipaddress.IPv6Address(host)) if ":" in host else host.encode("idna").decode()
        url = PublicUrl(parts.scheme, host, parts.port or _DEFAULT_PORTS[parts.scheme])
        usable = re.fullmatch(r"[\w.:-]+", host) and parts.port != 0 and "@" not in parts.netloc
    except (ValueError, KeyError):
        usable = False
    if not usable:
        raise InputError("--public-url is not an address. Write it as https://cup.example.org.")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise InputError(
            f"--public-url: the site cannot be served under a path. Give {url}, "
            "or another name or port that the site has to itself."
        )
    if takes_tokens and url.scheme == "http" and not is_loopback(host):
        raise InputError(
            "tokens would cross the network in the clear. Give an https:// --public-url."
        )
    return url


def require_tls_off_loopback(host: str, tls: Tls | None) -> None:
    """Refuse to take tokens on this address if others could read them."""
    if not tls and not is_loopback(host):
        raise InputError(
            "tokens would cross the network in the clear. Add --tls-cert and --tls-key."
        )


def is_loopback(host: str) -> bool:
    """Whether traffic to this host is sure to stay on the machine.

    A name under `.localhost` is not: some resolvers ask the network for it.
    """
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def host_and_port(host: str, port: int) -> str:
    """HOST:PORT, with an IPv6 address in brackets."""
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
