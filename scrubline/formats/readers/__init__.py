"""A reader for each family of formats. Each takes a Source, and raises where the rest of it is lost."""
