"""Tables, views, the inbox and commits. The only writer."""
