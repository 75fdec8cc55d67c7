"""A league or an export as data: a row for each move."""
