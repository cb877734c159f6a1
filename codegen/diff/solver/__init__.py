"""Finding a value that is of some types and not of others, or proving that there is none."""

from .goals import UNKNOWN, Answer, Constraint, Found, Goal, Mode
from .search import Solver
from .terms import Term, Terms, Translator

__all__ = ["UNKNOWN", "Answer", "Constraint", "Found", "Goal", "Mode", "Solver", "Term", "Terms", "Translator"]
