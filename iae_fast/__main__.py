from iae_fast.cli import main

main()
