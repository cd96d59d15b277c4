"""The awareness core: a model of itself, questions about what it lacks, and teachers to ask."""
