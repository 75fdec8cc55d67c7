"""The competition's pages and forms, a module for each audience."""
