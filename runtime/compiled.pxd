# This module is compiled only so that it can tell.
