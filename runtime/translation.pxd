from .notes cimport Notes
from .options cimport listed
from .reader cimport Reader
from .writer cimport Writer
