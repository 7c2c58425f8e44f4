from browserbridge_cli.main import main

main()
