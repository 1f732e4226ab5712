import os
from pathlib import Path

import pytest

# With CI set, a test that is skipped for any other reason fails.
EXPECTED_SKIPS = (
    "this processor lacks",
    "needs the third-party files in ../shared",
    "AddressSanitizer holds freed memory back",
    "Windows has no",
    "the Windows build has no",
)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Lets every test use bare file names."""
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """CTest shows nothing of a run that passes, so skips also go to a file, which ./dev prints."""
    report = (yield).get_result()
    if not report.skipped:
        return
    reason = report.longrepr[2].removeprefix("Skipped: ")
    if os.environ.get("CI") and not reason.startswith(EXPECTED_SKIPS):
        report.outcome, report.longrepr = "failed", f"CI may not skip this test: {reason}"
    elif "TEXBAKE_SKIP_LIST" in os.environ:
        with Path(os.environ["TEXBAKE_SKIP_LIST"]).open("a") as skips:
            print(f"{item.nodeid.partition('[')[0]}: {reason}", file=skips)
