"""Logs as data sets: the public ones, made-up ones, their splits and their profiles."""
