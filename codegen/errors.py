"""The one error that the generator reports to its user."""


class RevgenError(Exception):
    """Bad input: where it is, what is wrong and how to fix it."""

    def __init__(self, file: str, pointer: str, cause: str, fix: str) -> None:
        super().__init__(file, pointer, cause, fix)
        self.file = file
        self.pointer = pointer
        self.cause = cause
        self.fix = fix

    def with_fix(self, fix: str) -> "RevgenError":
        return RevgenError(self.file, self.pointer, self.cause, fix)

    def __str__(self) -> str:
        place = f"{self.file}#{self.pointer}" if self.pointer else self.file
        return f"{place}: {self.cause}\n  mend: {self.fix}"
