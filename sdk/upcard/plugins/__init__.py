"""Games that a host adds: finding them, and holding them to the interface. Not public."""
