"""The nouns that every layer above shares: cascades, ids, the training log and queries."""
