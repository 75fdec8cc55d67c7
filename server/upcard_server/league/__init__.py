"""Settings, the schedule, and what to play next."""
