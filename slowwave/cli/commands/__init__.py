"""One module a topic. The app finds them all."""
