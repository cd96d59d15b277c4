"""What needs the owner: the review queue, and the health of a space."""
