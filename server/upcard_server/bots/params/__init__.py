"""`--param`: the values that a bot is started with, and one entry for each choice of them."""
