"""Charts: described without matplotlib, drawn only when their content is new."""
