"""Answering questions with a `Ranker`: rankings, forecasts and explanations."""
