"""The paper's study, on any log: methods compared on one split, sweeps over a setting, and a report.

Data flows one way: parts -> tuning -> comparison (with outside predictions) -> statistics -> exports and report.
"""
