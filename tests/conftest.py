import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of official schemas, examples, recorded traffic and the JSON Schema test suite."""
    folder = os.environ.get("REVGEN_DATA")
    if not folder:
        pytest.skip("REVGEN_DATA is not set: this test reads material that the repository does not carry")
    return Path(folder).resolve()
