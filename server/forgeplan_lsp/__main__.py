from forgeplan_lsp.cli.main import main

raise SystemExit(main())
