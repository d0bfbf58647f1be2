"""Inputs and datasets on a real S3-compatible server, SeaweedFS, on loopback."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack

import pytest
from small_filings import accession, contents, folder_of, submission, tar_gz

import filingmill
from filingmill_builder.dataset import store as stores
from filingmill_builder.dataset.store import Store

s3fs = pytest.importorskip("s3fs")
WEED = shutil.which(os.environ.get("FILINGMILL_WEED", "weed"))
pytestmark = pytest.mark.skipif(not WEED, reason="no SeaweedFS; set FILINGMILL_WEED to its weed")


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


@pytest.fixture
def s3(tmp_path, monkeypatch, eventually):
    home = tmp_path / "server"
    keys = [{"accessKey": "dummy", "secretKey": "dummy"}]
    identities = {"identities": [{"name": "test", "credentials": keys, "actions": ["Admin"]}]}
    folder_of(home, {"s3.json": json.dumps(identities).encode()})
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    command = [
        WEED,
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.telemetry=false",
    ]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=8"]
    command += ["-master.peers=none", "-volume.max=64", "-volume.minFreeSpace=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with (home / "log").open("wb") as log:
        server = subprocess.Popen(command, cwd=home, stdout=log, stderr=log)
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)

    def listening():
        assert server.poll() is None, (home / "log").read_bytes()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", ports["s3.port"])) == 0

    try:
        eventually(listening)
        s3fs.S3FileSystem.clear_instance_cache()
        system = s3fs.S3FileSystem(use_listings_cache=False)
        system.mkdir("filings")
        yield system
    finally:
        s3fs.S3FileSystem.clear_instance_cache()
        server.kill()
        server.wait()


def test_a_dataset_is_built_grown_and_locked_on_s3(s3, tmp_path, monkeypatch, request):
    monkeypatch.setattr(stores, "BEAT_SECONDS", 0.05)
    day = tar_gz({f"{n}.txt": submission(n) for n in range(3, 8)})
    inputs = folder_of(folder_of(tmp_path / "in", range(4)), {"day.tar.gz": day, "empty": b""})
    s3.put(str(inputs), "filings/in", recursive=True)
    summary = filingmill.build("s3://filings/in", "s3://filings/out", workers=1)
    assert (summary.added, summary.stats["inputs"]["duplicate"]) == (8, 1)
    s3.get("filings/out", str(tmp_path / "fetched"), recursive=True)
    build = request.getfixturevalue("build")
    build(inputs)
    assert contents(tmp_path / "fetched") == contents(tmp_path / "out")

    s3.pipe("filings/in/9.txt", submission(9))
    s3.pipe("filings/out/.filingmill/owner", b"a build that was killed")
    summary = build("s3://filings/in", "s3://filings/out", withdraw=accession(0))
    assert (summary.processed, filingmill.stats("s3://filings/out")["filings"]) == (1, 8)

    monkeypatch.setattr(stores, "BEAT_SECONDS", 0.5)
    with (
        stores.locked(Store("s3://filings/out")),
        pytest.raises(filingmill.SetupError, match="progress"),
    ):
        build(inputs, "s3://filings/out")
    with pytest.raises(filingmill.SetupError, match="not a dataset"):
        build(inputs, "s3://filings/in")
