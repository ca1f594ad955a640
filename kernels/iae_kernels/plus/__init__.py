"""The default method: index, neighbours, retrieval, features and the re-ranker's network."""
