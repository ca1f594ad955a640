"""The command line: a thin shell over the library, with one module for each command.

Commands import the library late, to keep `--help` quick.
"""

from iae_fast.cli.program import main as main
