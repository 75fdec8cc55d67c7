"""The referee, leagues, ratings and the command line."""
