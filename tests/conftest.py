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


@pytest.fixture(scope="session")
def families(data, tmp_path_factory):
    """The real schema families by name. See `support/families.py`."""
    # Imported here because the tests of the generated package also run where the generator is not installed.
    from support.families import read_families

    folder = tmp_path_factory.getbasetemp()
    # Each xdist worker has a folder of its own inside that of the run.
    return read_families(data, (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "families")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    return _refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report(collector):
    return _refuse_skip((yield), collector.config)


def _refuse_skip(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[2]}"
    return report
