"""Turn a log, in whatever form it comes, into cascades.

Data flows one way: files (bytes) -> formats (rows) -> layouts (events) -> arrange (cascades). `log.read` is the way in.
"""
