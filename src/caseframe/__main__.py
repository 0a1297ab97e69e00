from caseframe.cli.main import main

main()
