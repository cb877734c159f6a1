"""The frozen, typed model that the stages hand to each other."""
