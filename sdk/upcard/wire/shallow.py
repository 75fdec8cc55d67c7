"""The name under which `raw_messages` was released."""

from upcard.wire.raw_messages import *  # noqa: F403
