"""Runs jobs, in processes on this machine or on other machines."""
