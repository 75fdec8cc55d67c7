"""Between the types of the rules and the bytes of the protocol. Not part of the public SDK."""
