"""The code in docs/python.md runs. test_distributed.py runs that of docs/clusters.md."""

from support import run_page


def test_the_page_on_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page("python.md", {})
