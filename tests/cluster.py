"""A two-node Ray cluster and an S3 server, in network namespaces of their own with no route out."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from s3_server import client_environment

HEAD, WORKER = "192.0.2.1", "192.0.2.2"
METRICS_PORT = 8080
RAY = str(Path(sys.executable).with_name("ray"))


class Cluster:
    def __init__(self, folder, env):
        tag = secrets.token_hex(3)
        self.folder, self.spaces = folder, {HEAD: f"scrubline-{tag}-head", WORKER: f"scrubline-{tag}-worker"}
        self.env = {name: value for name, value in env.items() if not name.startswith("RAY_")}
        self.env |= client_environment(f"http://{HEAD}:9000") | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_TMPDIR": str(folder),
            "RAY_health_check_period_ms": "1000",
        }
        self.processes = {HEAD: [], WORKER: []}

    def start(self):
        for space in self.spaces.values():
            subprocess.run(["ip", "netns", "add", space], check=True)
        self.run(HEAD, "ip", "link", "add", "wire", "type", "veth", "peer", "wire", "netns", self.spaces[WORKER])
        for node in self.spaces:
            self.run(node, "sh", "-ec", f"ip addr add {node}/24 dev wire; ip link set wire up; ip link set lo up")
        self.spawn(HEAD, sys.executable, Path(__file__).with_name("s3_server.py"), HEAD, 9000)
        self._start_node(HEAD, "--head", "--port=6379", "--include-dashboard=true", "--disable-usage-stats")
        self._start_node(WORKER, f"--address={HEAD}:6379")

    def _start_node(self, node, *role):
        common = f"--node-ip-address={node}", "--num-cpus=1", "--object-store-memory=100000000", "--block"
        process = self.spawn(
            node,
            RAY,
            "start",
            *role,
            *common,
            f"--metrics-export-port={METRICS_PORT}",
            env={"NODE": node, "PYTHONUNBUFFERED": "1"},
        )
        wait_for(lambda: "Ray runtime started" in self.log(node), process, lambda: self.log(node))

    def log(self, node):
        return (self.folder / f"{node}.log").read_text()

    def spawn(self, node, *words, env=None):
        with open(self.folder / f"{node}.log", "a") as log:
            process = subprocess.Popen(self._inside(node, words), env=self.env | (env or {}), stdout=log, stderr=log)
        self.processes[node].append(process)
        return process

    def run(self, node, *words, check=True):
        done = subprocess.run(self._inside(node, words), env=self.env, capture_output=True, text=True, timeout=900)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def metrics(self):
        headers = {"Authorization": f"Bearer {self.env['RAY_AUTH_TOKEN']}"}
        code = f"import requests; print(requests.get('http://{HEAD}:{METRICS_PORT}', headers={headers}).text)"
        return self.run(HEAD, sys.executable, "-c", code).stdout

    def kill(self, node):
        """Every process in the node's namespace: all were started here."""
        listed = subprocess.run(["ip", "netns", "pids", self.spaces[node]], capture_output=True, text=True)
        for pid in listed.stdout.split():
            with suppress(psutil.Error):
                psutil.Process(int(pid)).kill()
        for process in self.processes[node]:
            process.wait()

    def stop(self):
        for node, space in reversed(self.spaces.items()):
            self.kill(node)
            subprocess.run(["ip", "netns", "delete", space], check=False)

    def _inside(self, node, words):
        return ["ip", "netns", "exec", self.spaces[node], *map(str, words)]


def wait_for(condition, process, explain=str):
    deadline = time.monotonic() + 600
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline, explain()
        time.sleep(0.05)
