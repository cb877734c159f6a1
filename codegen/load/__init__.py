"""Reading `revgen.toml` and the schemas that it names."""

from .configuration import parse_config, read_config, read_summaries
from .schemas import load, load_bytes
from .source import Source

__all__ = ["Source", "load", "load_bytes", "parse_config", "read_config", "read_summaries"]
