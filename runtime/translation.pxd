from .notes cimport Notes
from .reader cimport Reader
from .writer cimport Writer
