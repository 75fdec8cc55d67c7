"""A competition's pages and API, which share their checks and differ only in what they answer."""
