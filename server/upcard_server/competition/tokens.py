"""Tokens and join codes, of which only hashes are stored."""

from __future__ import annotations

import hashlib
import hmac
import secrets

NONCE_LENGTH = 40


def new_token() -> str:
    """160 random bits, in a form that a spreadsheet or a double click keeps whole."""
    return f"up_{secrets.token_hex(20)}"


def new_nonce() -> str:
    """A secret for one copy of the form to join."""
    return secrets.token_hex(NONCE_LENGTH // 2)


def token_from(nonce: str, whose: str) -> str:
    """A token like `new_token`'s, which only somebody with the nonce can work out again."""
    digest = hmac.digest(nonce.encode(errors="replace"), whose.encode(), "sha256")
    return f"up_{digest[:20].hex()}"


def token_hash(token: str) -> str:
    """A plain hash will do, since a token cannot be guessed."""
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()


def code_hash(code: str) -> str:
    """A slow hash, since people choose join codes. Case does not matter."""
    typed = code.strip().casefold().encode(errors="replace")
    return hashlib.pbkdf2_hmac("sha256", typed, b"upcard join code", 20_000).hex()
