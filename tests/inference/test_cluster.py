"""`predict --scheduler`, on a scheduler and two workers of the test's own on loopback."""

import json
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from small_runs import SCENE, results_in, save, small_model

from partcount_d2 import InputError, predict_photos
from partcount_d2.inference.batch import count_photos

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")

from partcount_d2.inference import cluster  # noqa: E402


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address, and the workers' processes."""
    folder = tmp_path_factory.mktemp("dask")
    file, processes = folder / "scheduler.json", []

    def start(*arguments):
        common = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            file,
        ]
        command = [sys.executable, "-m", "dask", *arguments, *common]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere
    small_model(tmp_path / "model")
    for index in range(12):
        save(tmp_path / "photos" / f"plot{index % 2}" / f"{index}.png", np.roll(SCENE, 30 * index, 1))
    (tmp_path / "photos" / "empty.jpg").touch()
    return "photos"


def test_a_cluster_gives_the_local_files_also_when_a_worker_is_killed(partcount, dask, photos, tmp_path):
    address, workers = dask
    predict_photos(photos, "local", "model")
    assert partcount("predict", photos, "--out", "both", "--model", "model", "--scheduler", address)[0] == 1
    assert results_in(tmp_path / "both") == results_in(tmp_path / "local")

    for index, _ in enumerate(count_photos(photos, "one", "model", scheduler=address)):
        if index == 2:
            workers[0].kill()
    assert workers[0].wait() < 0
    assert results_in(tmp_path / "one") == results_in(tmp_path / "local")


def test_a_worker_with_other_code_is_refused(dask, photos, monkeypatch):
    monkeypatch.setattr("partcount_d2.inference.predictor._code_checksum", lambda: "other")
    with pytest.raises(InputError, match="A worker has another partcount"):
        predict_photos(photos, "out", "model", scheduler=dask[0])


def test_an_address_without_a_scheduler_gets_one_message(partcount, photos, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, errors = partcount("predict", photos, "--out", "out", "--scheduler", address)
    assert (status, "no Dask scheduler" in errors) == (2, True)
    assert not (tmp_path / "out").exists()
