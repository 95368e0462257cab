from simindex.cli import main

main()
