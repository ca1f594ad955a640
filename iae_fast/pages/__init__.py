"""HTML pages that need no other file, with the template and the plots that they share."""
