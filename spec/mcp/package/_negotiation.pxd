# A `Connection` calls this module for every frame.
