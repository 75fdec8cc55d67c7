"""Keeps a bot that nobody has vouched for away from the machine, and from other bots."""

from upcard_server.bots.sandbox.admission import require_sandbox, sandboxed

__all__ = ["require_sandbox", "sandboxed"]
