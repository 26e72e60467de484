"""The subcommands. Each module has `configure` and `run`, and imports its work inside `run`."""
