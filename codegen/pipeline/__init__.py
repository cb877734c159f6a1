"""The code that runs the stages for each command. `generate.generate` shows all of them in order."""
