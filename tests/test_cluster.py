"""A real scheduler and two default workers, on loopback."""

import os
import signal
import socket
import textwrap
import threading
import time
from pathlib import Path

import dask
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from documents import page_of, pdf_lines, pdf_of
from texts import BREAD, jsonl, prose, variant

import simindex
from simindex.jobs.runner import Runner


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def mixed(corpus):
    records = jsonl({"text": variant(prose(at % 300, 80), 0.02, at)} for at in range(900))
    return corpus(
        {"r.jsonl": records, "a.pdf": pdf_of(pdf_lines(textwrap.wrap(BREAD))), "a.html": page_of("Bread", BREAD)}
    )


@pytest.mark.usefixtures("small_shards")
@pytest.mark.parametrize("rule", ["copy", "jaccard"])
def test_the_report_equals_a_local_one_though_a_worker_dies(run, client, mixed, rule):
    local = list(simindex.dedup(mixed, "local", rule=rule))
    assert {"corpus/a.pdf", "corpus/a.html"} in [{each.id, each.kept} for each in local]
    victim = next(iter(client.run(os.getpid).values()))

    def kill_mid_run():
        while len(list(Path("shared/pending").glob("*"))) < 5:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)

    threading.Thread(target=kill_mid_run, daemon=True).start()
    assert list(simindex.dedup(mixed, "shared", rule=rule, scheduler=client)) == local
    assert victim not in client.run(os.getpid).values()
    rows = run(f"dedup --rule {rule} --index shared --scheduler {client.scheduler.address} --format jsonl").rows
    assert [row["id"] for row in rows] == [each.id for each in local]
    assert simindex.open("shared").verify() == []


@pytest.fixture
def disposable_client():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_that_dies_again_and_again_is_one_line(run, disposable_client, mixed):
    class DieOnAnyTask(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing":
                os._exit(1)

    disposable_client.register_plugin(DieOnAnyTask())
    result = run(f"build corpus --scheduler {disposable_client.scheduler.address}", 1)
    (line,) = [line for line in result.stderr.splitlines() if "keep dying" in line]
    assert "tcp://127.0.0.1:" in line and line.endswith("run again to resume")


def test_a_cluster_that_goes_away_is_one_line(disposable_client):
    address = disposable_client.scheduler.address
    with pytest.raises(simindex.ClusterError, match="went away"), Runner(scheduler=address) as runner:
        threading.Timer(0.5, disposable_client.cluster.close).start()
        runner.run("Waiting", time.sleep, [(3,)])


def test_the_error_of_a_task_is_not_blamed_on_the_cluster(client):
    with pytest.raises(ValueError, match="invalid literal"), Runner(scheduler=client) as runner:
        runner.run("Failing", int, [("x",)])


def test_a_worker_of_another_version_is_refused(client, mixed, monkeypatch):
    monkeypatch.setattr(simindex, "__version__", "99")
    with pytest.raises(simindex.ClusterError, match="not 99"):
        simindex.build(mixed, scheduler=client)


def test_a_path_that_workers_cannot_see_is_refused(client):
    with Runner(scheduler=client) as runner, pytest.raises(simindex.ClusterError, match="cannot see"):
        runner.require_shared(Path("only-on-the-driver").absolute())


def test_an_unreachable_scheduler_is_one_line(run, mixed, monkeypatch):
    monkeypatch.setattr("simindex.jobs.cluster._CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert (
            "no Dask scheduler"
            in run(f"build corpus --scheduler tcp://127.0.0.1:{reserved.getsockname()[1]}", 1).stderr
        )
    assert not Path(".simindex").exists()


def test_strip_and_contained_give_the_same_on_a_cluster(client, corpus, small_shards):
    texts = [f"{prose(at, 60)}. {prose(f'shared {at % 40}', 45)}." for at in range(200)] + [prose(7, 60)]
    folder = corpus({"a.jsonl": jsonl({"text": text} for text in texts)})
    test_set = corpus({"t.jsonl": jsonl({"text": prose(at, 40)} for at in range(190, 230))}, "tests")
    for command, options, count in (
        (simindex.strip, {}, 161),
        (simindex.strip, {"against": test_set}, 10),
        (simindex.dedup, {"contained": 0.9}, 1),
        (simindex.dedup, {"contained": 0.9, "against": test_set}, 10),
    ):
        found = list(command(folder, "index", scheduler=client, **options))
        assert found == list(command(folder, **options)) and len(found) == count
