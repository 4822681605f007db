from gibbs.cli import main

main()
