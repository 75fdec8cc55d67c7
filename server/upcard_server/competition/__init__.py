"""A programming competition: entrants, their submissions, a ladder and a final."""
