"""One module for each subcommand of `zhengzi`."""
