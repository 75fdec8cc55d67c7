"""Connects the strategy to the referee. There is nothing to edit here."""

from strategy import choose

import upcard

upcard.run(choose)
