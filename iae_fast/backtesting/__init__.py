"""Replaying a log, to see what a model that was kept up to date would have said."""
