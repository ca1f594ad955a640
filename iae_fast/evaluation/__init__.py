"""Scoring a `Ranker` on held-out cascades."""
