"""The dashboard's pages, served on loopback or written into one file."""
