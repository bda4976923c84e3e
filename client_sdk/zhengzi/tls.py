"""Certificates for a connection."""

import os
from dataclasses import dataclass

File = str | os.PathLike[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tls:
    """Paths of PEM files. `Tls()` trusts gRPC's default root certificates."""

    ca: File | None = None
    """The authority that signed the server's certificate."""
    certificate: File | None = None
    """With `key`, the client's identity for mutual TLS."""
    key: File | None = None
