"""Finding the records of a person in an output, and removing them."""
