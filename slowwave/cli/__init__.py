"""The command line: thin, over `Memory`."""
