"""Getting Quarto, and running it on a study."""
