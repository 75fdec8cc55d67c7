"""Games as numbers, for bots that learn."""

from upcard.learn.base import VERSION
from upcard.learn.turns import action_mask, decide, decision, encode, encoding, examples

__all__ = ["VERSION", "action_mask", "decide", "decision", "encode", "encoding", "examples"]
