from loregraph.surfaces.cli import main

main()
