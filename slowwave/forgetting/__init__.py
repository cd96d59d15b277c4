"""What an erasure covers, and the record of it."""
