"""The photos' tasks on a Dask cluster. Its workers read the photos and the model at this machine's paths."""

import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from threading import Lock

from distributed import Client, KilledWorker
from distributed.comm import CommClosedError

from ..errors import InputError
from .model_folder import shipped_models
from .photo_task import Done, Task, run_task
from .predictor import Predictor
from .workers import ModelChoice, Workers

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 15, 120
_LOADING = Lock()


class _Cluster:
    def __init__(self, client: Client, choice: ModelChoice, predictor: Predictor) -> None:
        self.predictor, self._client, self._choice = predictor, client, choice
        self._executor = client.get_executor(pure=False)

    def submit(self, task: Task) -> Future[Done]:
        return self._executor.submit(_count_photo, self._choice, self.predictor.identity, task)

    def capacity(self) -> int:
        """Workers may come and go."""
        return max(1, sum(self._client.nthreads().values()))


@contextmanager
def cluster_workers(choice: ModelChoice, address: str) -> Iterator[Workers]:
    predictor = replace(choice, device="cpu").load(threads=1)  # only the workers need the device
    if choice.model not in shipped_models():
        choice = replace(choice, model=os.path.abspath(choice.model))
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers there ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"--scheduler {address}: it has no workers. Start some with `dask worker`.") from error
        try:
            yield _Cluster(client, choice, predictor)
        except (KilledWorker, CancelledError, CommClosedError) as error:
            cause = (
                "workers keep dying, perhaps for lack of memory" if isinstance(error, KilledWorker) else "it was lost"
            )
            raise InputError(f"--scheduler {address}: {cause}. The same command goes on from here.") from error


def _count_photo(choice: ModelChoice, identity: str, task: Task) -> Done:
    """Runs on a worker."""
    if not task.photo.path.parent.is_dir():
        raise InputError(f"A worker cannot see {task.photo.path.parent}. All machines need the photos at one path.")
    with _LOADING:
        predictor = _load(choice, identity)
    return run_task(predictor, task)


@lru_cache(maxsize=2)
def _load(choice: ModelChoice, identity: str) -> Predictor:
    try:
        predictor = choice.load(threads=1)
    except InputError as error:
        raise InputError(f"On a worker: {error}") from error
    if predictor.identity != identity:
        raise InputError(
            f"A worker has another partcount, or another {choice.model}. Install the same on all machines."
        )
    return predictor
