"""How good the send list is, against known truth and against other tools."""
