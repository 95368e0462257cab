import itertools
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
import storage
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright
from texts import write

import simindex
from simindex.cli import cli

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _work_in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SIMINDEX_INDEX", raising=False)


@pytest.fixture(scope="session", autouse=True)
def _no_real_store():
    """Made-up keys, and no lookup of others. The `bucket` fixture names the one endpoint that answers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in storage.ENVIRONMENT.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def _store():
    with storage.Store() as store:
        yield store


@pytest.fixture
def bucket(_store, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", _store.endpoint)
    return _store.new_bucket()


@pytest.fixture
def run():
    """Run a command line and check its exit code. `rows` has the lines of `--format jsonl`."""

    def invoke(line, code=0, input=None):
        result = CliRunner().invoke(cli, shlex.split(line), input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        result.rows = (
            [json.loads(each) for each in result.stdout.split("\n") if each] if "format jsonl" in line else None
        )
        return result

    return invoke


@pytest.fixture
def corpus(tmp_path):
    return lambda files, name="corpus": write(tmp_path / name, files)


@pytest.fixture
def index_of(tmp_path):
    numbers = itertools.count()

    def make(texts, **recipe):
        index = simindex.create(tmp_path / f"index{next(numbers)}", **recipe)
        index.add(texts if isinstance(texts, dict) else enumerate(texts))
        return index

    return make


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("simindex.jobs.build.shards._LEAST_SHARD_BYTES", 2000)
    monkeypatch.setattr("simindex.jobs.build.shards.SEGMENT_BYTES", 8000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a report offline. It must ask for nothing, and raise no error or dialog."""
    context, trouble = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: trouble.append(what))
    yield lambda path: page.goto(Path(path).resolve().as_uri()) and page
    context.close()
    assert trouble == []
