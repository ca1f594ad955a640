"""The re-ranker's inputs. `columns` declares each of them, and each group has a module that computes it."""
