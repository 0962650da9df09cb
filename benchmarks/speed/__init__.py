"""Whole processes, timed side by side with the usual EconML script."""
