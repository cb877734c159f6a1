"""The tools, prompts and resources that the official conformance suite calls for, and the program that runs it."""
