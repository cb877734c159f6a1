"""How a long run tells what it is doing."""


class Progress:
    """This one tells nobody. The command line has a subclass that prints."""

    def step(self, text: str) -> None:
        """A step of the work begins."""

    def waiting(self) -> None:
        """Another run has to finish first."""


SILENT = Progress()
