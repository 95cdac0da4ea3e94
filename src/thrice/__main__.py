from thrice.cli.main import main

main()
