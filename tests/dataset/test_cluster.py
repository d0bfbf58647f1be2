"""A real Dask cluster of two worker processes, on loopback."""

from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from small_filings import contents, folder_of, submission, tar_gz

import filingmill

distributed = pytest.importorskip("distributed")


def test_a_cluster_that_loses_a_worker_gives_the_same_dataset(
    gate, out, tmp_path, eventually, request
):
    day = tar_gz({f"{n}.txt": submission(n, "WAIT" if n == 55 else None) for n in range(35, 60)})
    inputs = folder_of(folder_of(tmp_path / "in", range(40)), {"day.tar.gz": day, "empty": b""})
    reached = gate.with_suffix(".reached")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path / "dask",
        ) as cluster,
        ThreadPoolExecutor(1) as thread,
    ):
        try:
            building = thread.submit(
                filingmill.build, inputs, out, scheduler=cluster.scheduler_address
            )
            eventually(lambda: building.done() or (reached.exists() and reached.read_bytes()))
            assert not building.done(), building.result()
            worker = int(reached.read_bytes())
            assert worker in [nanny.pid for nanny in cluster.workers.values()]
            psutil.Process(worker).kill()
        finally:
            gate.touch()
        summary = building.result(120)
    assert (summary.added, summary.stats["inputs"]["duplicate"]) == (60, 5)
    request.getfixturevalue("build")(inputs, tmp_path / "local" / "out")
    assert contents(out) == contents(tmp_path / "local" / "out")


def test_a_wrong_address_is_refused_before_anything_is_written(out, tmp_path):
    with pytest.raises(filingmill.SetupError, match="no Dask scheduler"):
        filingmill.build(folder_of(tmp_path / "in", range(1)), out, scheduler="bad://127.0.0.1:1")
    assert not out.exists()
