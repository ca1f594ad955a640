"""The paper's method: mining triples and training the sources' spaces."""
