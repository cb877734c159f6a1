"""Reading, checking and writing plain JSON."""
