"""From predictions to decisions: whom to seed, and whom to watch."""
