"""Wording, figures and templates. Reads the JSON tables only."""
