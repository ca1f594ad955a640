"""What is written to disk: model files and tables of results."""
