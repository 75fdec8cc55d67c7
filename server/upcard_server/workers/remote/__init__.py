"""Jobs that run on other machines, with one PostgreSQL database as their only link."""
