"""What any long job needs: threads, progress, safe file writes and optional dependencies."""
