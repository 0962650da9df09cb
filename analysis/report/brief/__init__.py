"""The wording and charts of the five slides."""
