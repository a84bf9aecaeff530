"""One module a subcommand. Each has a click object named `command`."""
