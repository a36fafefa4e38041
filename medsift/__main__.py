from medsift.cli.app import main

main()
