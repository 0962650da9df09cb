"""Costs, rules, budgets and the verdict: fast, and rerun on every new margin."""
