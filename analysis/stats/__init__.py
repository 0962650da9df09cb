"""General statistics that know nothing of experiments."""
