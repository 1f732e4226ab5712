import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Lets every test use bare file names."""
    monkeypatch.chdir(tmp_path)
