"""From a game that is typed to its `GameSpec`, and from that to its rules."""
