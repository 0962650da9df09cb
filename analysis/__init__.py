"""From a randomized offer test to a decision: whom to contact, and what it will earn."""
