"""Servers as Nomad batch jobs, through Nomad's HTTP API.

Whoever may read jobs sees all of one, and Nomad fills in each `${...}` of a task's environment, with no way to escape
it. So secrets, and settings that hold `${`, are kept out of the job. They go into a Nomad variable that the task may
read by its own identity, and a template copies them from there into its environment, untouched.
"""

from __future__ import annotations

import dataclasses
import json
import os
import re
import ssl
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tickwire.errors import ConfigError
from tickwire.hosting.api import Api, ApiError
from tickwire.hosting.config import PREFIX, SECRETS, Config
from tickwire.hosting.fleets.scheduler import KILL_MARGIN_S, Placement, Scheduler, State, belongs, public_key
from tickwire.transport import Url
from tickwire.transport.tls import trusting

JOB_PREFIX = "tickwire-"
TASK = "match"
TIMEOUT_S = 15.0
VARIABLES = f"nomad/jobs/{JOB_PREFIX}"
ORPHAN_S = 600.0
"""A variable is written just before its job. One this old that has no job is left over."""
REMEMBERED = 4096
"""Addresses, in a program that never lists a whole fleet and so never learns which are gone."""
_EACH_ITEM = "{{ range .Tuples }}{{ .K }}={{ .V | toJSON }}\n{{ end }}"


class Nomad(Scheduler):
    """NOMAD_TOKEN, NOMAD_NAMESPACE, NOMAD_CACERT, NOMAD_CLIENT_CERT and NOMAD_CLIENT_KEY apply as usual.

    NOMAD_ADDR does not, so that a local fleet never moves to a cluster unasked.

    Each process is a batch job named `tickwire-FLEET-N`. Its settings travel as environment variables, so the nodes
    need no config file, but paths in the settings must exist there. Secrets, and settings with a `${` that Nomad would
    fill in, go into a Nomad variable under `nomad/jobs/tickwire-FLEET-N/`, which `down` removes.

    - The `raw_exec` driver runs `python` in `folder`, by default this interpreter and the current folder. With `image`,
      the `docker` driver runs that on the host's network. A `${` or `%{` in any of the three is an error.
    - `cpu_mhz` and `memory_mb` are set aside for each process. Raise both for many matches.
    - `public_host` is a node's `meta.KEY` or `attr.KEY` that holds its address for players. By default the port's
      address is used.
    - `start_s` is how long a process that does not answer yet counts as starting.
    - A `wss://` or `wt://` URL is handed out without a pin, so give such listeners a `cert`.
    - Nomad cuts a drain short at its client's `max_kill_timeout`, by default 30 s.

    The tests place three matches on a real agent, fill them, kill one, and see the others play on and the next
    allocation succeed. Another fills eight processes of many matches, finds every code from a new `Fleet`, and kills
    one process. They need `nomad` on the path and the right to make namespaces. Nomad accepts the `docker` job, but no
    container has been run.
    """

    def __init__(
        self,
        address: str,
        *,
        image: str | None = None,
        python: str | None = None,
        folder: str | os.PathLike[str] | None = None,
        cpu_mhz: int = 500,
        memory_mb: int = 256,
        datacenters: Sequence[str] = ("*",),
        public_host: str | None = None,
        start_s: float = 20.0,
    ) -> None:
        """Each node runs `python` in `folder`, by default this program's own; or, given an `image`, a container.

        `public_host` names what holds a node's address for players, such as `meta.public_ip`. `start_s` is how long a
        process that runs but does not answer yet counts as starting.
        """
        if public_host is not None and not public_host.startswith(("meta.", "attr.")):
            raise ConfigError(f"public_host names a node's meta.KEY or attr.KEY, not {public_host!r}")
        token = os.environ.get("NOMAD_TOKEN", "").strip()
        self._api = Api("Nomad", address, TIMEOUT_S, {"X-Nomad-Token": token} if token else {}, _tls(address))
        self._namespace = os.environ.get("NOMAD_NAMESPACE") or "default"
        self._image, self._python, self._folder = image, python, folder
        self._resources, self._datacenters = {"CPU": cpu_mhz, "MemoryMB": memory_mb}, list(datacenters)
        self._public_host, self._start_s = public_host, start_s
        self._addressed: dict[str, dict[str, Placement]] = {}
        """By fleet and allocation. These never change, and take three requests to learn."""

    def _call(self, method: str, path: str, body: Any = None, **query: str) -> Any:
        return self._api(method, f"/v1/{path}?{urlencode({'namespace': self._namespace, **query})}", body)

    def placements(self, fleet: str) -> list[Placement]:
        prefix = f"{JOB_PREFIX}{fleet}-"
        jobs = self._call("GET", "jobs", prefix=prefix)
        listed = self._call("GET", "allocations", resources="true", filter=f'JobID matches "^{prefix}"')
        ids = {allocation["ID"] for allocation in listed}
        known = self._addressed[fleet] = {id: p for id, p in self._addressed.get(fleet, {}).copy().items() if id in ids}
        return self._placements(fleet, jobs, listed, known)

    def placement(self, fleet: str, name: str) -> Placement | None:
        if not belongs(name, fleet):
            return None
        id = JOB_PREFIX + name
        jobs = [job for job in self._call("GET", "jobs", prefix=id) if job["ID"] == id]
        listed = self._call("GET", "allocations", resources="true", filter=f'JobID == "{id}"') if jobs else []
        known = self._addressed.get(fleet, {})
        known = self._addressed[fleet] = known if len(known) < REMEMBERED else {}
        return next(iter(self._placements(fleet, jobs, listed, known)), None)

    def _placements(self, fleet: str, jobs: Any, listed: Any, known: dict[str, Placement]) -> list[Placement]:
        allocations = {one["JobID"]: one for one in sorted(listed, key=lambda one: one["CreateIndex"])}
        found = []
        for job in jobs:
            name, allocation = job["ID"].removeprefix(JOB_PREFIX), allocations.get(job["ID"])
            if allocation is not None and allocation["CreateIndex"] < job["CreateIndex"]:
                allocation = None  # Left over from a purged job of the same name.
            if belongs(name, fleet):
                found.append(self._placement(name, job, allocation, known))
        return found

    def _placement(self, name: str, job: Any, allocation: Any, known: dict[str, Placement]) -> Placement:
        if allocation is None:
            if job["Status"] == "dead":
                return Placement(name, State.ENDED)
            return Placement(name, State.STARTING, "waiting for a node that has room and the driver")
        task = (allocation["TaskStates"] or {}).get(TASK) or {}
        match allocation["ClientStatus"]:
            case "complete":
                return Placement(name, State.ENDED)
            case "failed" | "lost":
                return Placement(name, State.FAILED, _cause(allocation, task))
            case _ if job["Stop"] or allocation["DesiredStatus"] != "run":
                return Placement(name, State.DRAINING)
            case "pending":
                return Placement(name, State.STARTING)
        if allocation["ID"] not in known:
            if not (paths := [one["Path"] for one in self._variables(f"{name}/{allocation['TaskGroup']}")]):
                return Placement(name, State.UNREACHABLE, "its Nomad variable is gone, or NOMAD_TOKEN may not list it")
            known[allocation["ID"]] = self._address(name, allocation, self._call("GET", f"var/{paths[0]}")["Items"])
        age_s = time.time() - datetime.fromisoformat(task["StartedAt"]).timestamp() if task.get("StartedAt") else 0.0
        state = State.STARTING if age_s < self._start_s else State.UNREACHABLE
        return dataclasses.replace(known[allocation["ID"]], state=state, note=f"on {allocation['NodeName']}")

    def _address(self, name: str, allocation: Any, environment: dict[str, str]) -> Placement:
        job = self._call("GET", f"job/{allocation['JobID']}")
        ports = {port["Label"]: port for port in allocation["AllocatedResources"]["Shared"]["Ports"]}
        key = public_key(environment[f"{PREFIX}KEY"])
        urls = []
        for number, text in enumerate(job["Meta"]["listen"].split()):
            port = ports[f"port{number}"]
            url = Url.parse(text).at_port(port["Value"])
            urls.append(dataclasses.replace(url, host=port["HostIP"], key=key if url.scheme == "udp" else None))
        public = urls
        if self._public_host is not None:
            node, (table, _, entry) = (
                self._call("GET", f"node/{allocation['NodeID']}"),
                self._public_host.partition("."),
            )
            host = (node["Meta" if table == "meta" else "Attributes"] or {}).get(entry)
            if not host:
                raise ConfigError(f"the Nomad node {node['Name']} has no {self._public_host}")
            public = [dataclasses.replace(url, host=host) for url in urls]
        secret = environment[f"{PREFIX}RESERVE_SECRET"]
        return Placement(name, State.STARTING, "", tuple(map(str, public)), str(urls[0]), secret)

    def start(self, name: str, config: Config) -> bool:
        if config.key is None or config.reserve_secret is None:
            raise ConfigError("a match on Nomad needs a key and a reserve_secret, as a Fleet gives it")
        job, path = self.job(name, config), f"{VARIABLES}{name}/{_group(config)}"
        self._remove_orphans(name.rpartition("-")[0])
        is_new = not self._variables(f"{name}/{_group(config)}")
        self._call("PUT", f"var/{path}", {"Items": _kept_out(config)})
        try:
            # Index 0 means "only if there is no such job", which settles a race between two programs.
            self._call("POST", "jobs", {"Job": job, "EnforceIndex": True, "JobModifyIndex": 0})
        except ApiError as error:
            if "job already exists" not in str(error):
                raise
            if is_new:
                self._call("DELETE", f"var/{path}")
            return False
        return True

    def _variables(self, prefix: str) -> list[Any]:
        return self._call("GET", "vars", prefix=VARIABLES + prefix) or []

    def _remove_orphans(self, fleet: str) -> None:
        """Nomad collects old jobs by itself, but not their variables."""
        names = {job["ID"].removeprefix(JOB_PREFIX) for job in self._call("GET", "jobs", prefix=JOB_PREFIX + fleet)}
        for variable in self._variables(f"{fleet}-"):
            name = variable["Path"].removeprefix(VARIABLES).partition("/")[0]
            if belongs(name, fleet) and name not in names and time.time() - variable["ModifyTime"] / 1e9 > ORPHAN_S:
                self._call("DELETE", f"var/{variable['Path']}")

    def job(self, name: str, config: Config) -> dict[str, Any]:
        """The job of one match, in the JSON of Nomad's API. Override it to add constraints, artifacts or secrets.

        Keep the name of its group, by which the task finds its variable, and the task's template.
        """
        urls = [Url.parse(url) for url in config.listen]
        for url in urls:
            _plain("listen", str(url))
        kept_out, path = _kept_out(config), json.dumps(f"{VARIABLES}{name}/{_group(config)}")
        template = {
            "EmbeddedTmpl": "{{ with nomadVar " + path + " }}" + _EACH_ITEM + "{{ end }}",
            "DestPath": "secrets/tickwire.env",
            "Perms": "0600",
            "Envvars": True,
            "ChangeMode": "noop",
        }
        plain = {variable: value for variable, value in config.environment().items() if variable not in kept_out}
        listen = " ".join(
            f"{url.scheme}://${{NOMAD_ADDR_port{number}}}{url.path}{'?' * bool(url.settings)}{urlencode(url.settings)}"
            for number, url in enumerate(urls)
        )
        task = {
            "Name": TASK,
            **self._driver(),
            "Env": plain | {f"{PREFIX}LISTEN": listen},
            "Templates": [template],
            "Resources": self._resources,
            "KillSignal": "SIGTERM",
            "KillTimeout": int((config.drain_s + KILL_MARGIN_S) * 1e9),
        }
        group = {
            "Name": _group(config),
            "Networks": [{"DynamicPorts": [{"Label": f"port{number}"} for number in range(len(urls))]}],
            # A match that is started again is another match, which none of its players is waiting for.
            "RestartPolicy": {"Attempts": 0, "Mode": "fail"},
            "ReschedulePolicy": {"Attempts": 0, "Unlimited": False},
            "Disconnect": {"Replace": False},
            "Tasks": [task],
        }
        return {
            "ID": JOB_PREFIX + name,
            "Namespace": self._namespace,
            "Type": "batch",
            "Datacenters": self._datacenters,
            "Meta": {"listen": " ".join(map(str, urls))},
            "TaskGroups": [group],
        }

    def _driver(self) -> dict[str, Any]:
        serve = ["-m", "tickwire", "serve"]
        python = _plain("python", self._python or (sys.executable if self._image is None else "python"))
        if self._image is not None:
            options = {"image": _plain("image", self._image), "network_mode": "host", "entrypoint": [python, *serve]}
            return {"Driver": "docker", "Config": options}
        folder = _plain("folder", os.path.abspath(self._folder or os.getcwd()))
        return {"Driver": "raw_exec", "Config": {"command": python, "args": serve, "work_dir": folder}}

    def stop(self, name: str) -> None:
        self._call("DELETE", f"job/{JOB_PREFIX}{name}")

    def forget(self, name: str) -> None:
        self._call("DELETE", f"job/{JOB_PREFIX}{name}", purge="true")
        for variable in self._variables(f"{name}/"):
            self._call("DELETE", f"var/{variable['Path']}")


def _group(config: Config) -> str:
    """It is part of the variable's path, so programs that race for one job's name never write the same variable."""
    return TASK if config.key is None else f"{TASK}-{public_key(config.key).hex()[:12]}"


def _kept_out(config: Config) -> dict[str, str]:
    secrets = {PREFIX + name.upper() for name in SECRETS}
    environment = config.replace(listen=Config().listen).environment()
    return {variable: value for variable, value in environment.items() if variable in secrets or "${" in value}


def _plain(what: str, text: str) -> str:
    if found := re.search(r"[$%]\{", text):
        raise ConfigError(f"{what} holds {found[0]}, which Nomad would take for a template; rename it, or override job")
    return text


def _cause(allocation: Any, task: Any) -> str:
    events = [event for event in task.get("Events") or () if event["Type"] not in ("Not Restarting", "Alloc Unhealthy")]
    last = events[-1]["DisplayMessage"] if events and allocation["ClientStatus"] == "failed" else "its node was lost"
    return f"{last} (see nomad alloc logs -stderr {allocation['ID'][:8]})"


def _tls(address: str) -> ssl.SSLContext | None:
    if not address.startswith("https:"):
        return None
    try:
        authorities = os.environ.get("NOMAD_CACERT")
        context = trusting(Path(authorities).read_text("ascii", "ignore") if authorities else None)
        if certificate := os.environ.get("NOMAD_CLIENT_CERT"):
            context.load_cert_chain(certificate, os.environ.get("NOMAD_CLIENT_KEY") or None)
    except (OSError, ValueError) as error:
        raise ConfigError(f"cannot use NOMAD_CACERT, NOMAD_CLIENT_CERT or NOMAD_CLIENT_KEY: {error}") from None
    return context
