"""A real S3 server (SeaweedFS) and a real PostgreSQL, on loopback, with made-up keys."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from support import eventually, reserved_port

from slowwave import Memory

KEYS = {"accessKey": "made-up-key", "secretKey": "made-up-secret"}


def installed(program):
    if not (path := shutil.which(program)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH; .ci/run installs it")
    return path


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(reserved_port()) for _ in range(count)]


@contextmanager
def running(command, port, log, **options):
    def listens():
        assert server.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("w") as output:
        server = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, **options)
    try:
        eventually(listens)
        yield server
    finally:
        server.kill()
        server.wait()


@pytest.fixture(scope="session")
def _s3_port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    identity = {"name": "test", "credentials": [KEYS], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = [installed("weed"), "server", "-s3", "-dir=.", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=16"]
    command += ["-volume.max=200", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with running(command, ports["s3.port"], folder / "log", cwd=folder, env={"HOME": str(folder)}):
        yield ports["s3.port"]


@pytest.fixture
def s3(_s3_port, monkeypatch):
    """A client. The variables lead every process of the test to this server, and to no setting of this machine."""
    import boto3

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{_s3_port}",
        "AWS_ACCESS_KEY_ID": KEYS["accessKey"],
        "AWS_SECRET_ACCESS_KEY": KEYS["secretKey"],
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    return boto3.Session().client("s3")


@pytest.fixture
def bucket(s3):
    s3.create_bucket(Bucket=(name := f"test-{uuid4().hex[:8]}"))
    return name


@pytest.fixture
def machine(bucket, tmp_path):
    """Gives the space as the named machine sees it. Machines share nothing but the bucket."""

    def open_on(name, space=None):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "slowwave.toml").write_text(f'[storage]\nurl = "s3://{bucket}/team"\nlease_seconds = 3\n')
        return Memory(tmp_path / name, space)

    return open_on


@pytest.fixture
def postgres():
    """The address of a new database. PostgreSQL refuses to run as root."""
    initdb, [port] = Path(installed("initdb")), free_ports(1)
    with tempfile.TemporaryDirectory() as folder:
        who = {"cwd": folder, "env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            who["user"] = "nobody"
        subprocess.run([initdb, "-U", "prefect", "-A", "trust", "-E", "UTF8", "--no-sync", "data"], check=True, **who)
        command = [initdb.with_name("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", folder, "-F"]
        with running(command, port, Path(folder, "log"), **who) as server:
            eventually(lambda: "ready to accept" in Path(folder, "log").read_text())
            yield f"postgresql+asyncpg://prefect@127.0.0.1:{port}/postgres"
            server.terminate()
            server.wait(60)


@pytest.fixture
def prefect_on_postgres(postgres, tmp_path, monkeypatch):
    """The address of its API, which every process of the test is given."""
    import sys

    [port] = free_ports(1)
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))
    for name in ("SERVER_ANALYTICS_ENABLED", "CLOUD_ENABLE_ORCHESTRATION_TELEMETRY", "SERVER_UI_ENABLED"):
        monkeypatch.setenv(f"PREFECT_{name}", "false")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    command = [sys.executable, "-m", "prefect", "server", "start", "--host", "127.0.0.1", "--port", port]
    environment = os.environ | {"PREFECT_SERVER_DATABASE_CONNECTION_URL": postgres}
    with running(command, port, tmp_path / "prefect.log", env=environment):
        monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{port}/api")
        yield f"http://127.0.0.1:{port}/api"
