"""The web site and its JSON API: it parses, calls and renders."""
