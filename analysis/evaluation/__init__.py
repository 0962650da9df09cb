"""Effects, grades and projections: arrays in, results out."""
