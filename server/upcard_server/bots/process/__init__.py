"""A bot's running processes: all that depends on the operating system."""
