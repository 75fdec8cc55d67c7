"""`Hosting` is in `competition/`; this is its former address."""

from upcard_server.competition.hosting import Hosting

__all__ = ["Hosting"]
