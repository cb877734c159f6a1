# pydantic calls `dump` for every model that it writes.
