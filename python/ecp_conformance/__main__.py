from ecp_conformance.launcher import main

main()
