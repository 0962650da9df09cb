"""The wording, tables and charts of the handout."""
