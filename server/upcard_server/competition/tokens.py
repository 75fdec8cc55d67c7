"""Tokens and join codes, of which only hashes are stored."""

from __future__ import annotations

import hashlib
import hmac
import secrets

from upcard_server.competition.refusal import Refused
from upcard_server.store.models import Entrant

NONCE_LENGTH = 40


def new_token() -> str:
    """160 random bits, in a form that a spreadsheet or a double click keeps whole."""
    return f"up_{secrets.token_hex(20)}"


def new_nonce() -> str:
    """A secret for one copy of a form that gives out tokens."""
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


class TokenBatch:
    """The tokens of one form. Sending that form again gives the same, though none is stored.

    They cannot be worked out without both the host's token and the nonce, which only the form has.
    """

    def __init__(self, host_token: str, nonce: str) -> None:
        if len(nonce) != NONCE_LENGTH:
            raise Refused("invalid", "that form is incomplete. Open its page again.")
        self._secret = f"{nonce} {host_token.strip()}"

    def token(self, entrant_id: int) -> str:
        """What this batch gives the entrant."""
        return token_from(self._secret, str(entrant_id))

    def held_by(self, entrant: Entrant) -> str | None:
        """The entrant's present token, if it is from this batch."""
        token = self.token(entrant.id)
        return token if token_hash(token) == entrant.token_hash else None


def token_mark(entrant: Entrant) -> str:
    """Changes whenever the entrant's token does, and says nothing else about it."""
    return token_hash(f"mark/{entrant.token_hash}")[:16]
