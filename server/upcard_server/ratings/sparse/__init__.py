"""The fit of a large field, in memory that grows with its pairings. Only this imports SciPy."""
