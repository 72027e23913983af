"""The `sne` command: `app` reads the options, and a module for each subcommand does its work."""
