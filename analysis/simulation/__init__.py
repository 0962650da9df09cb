"""Simulated experiments whose true effects are known."""
