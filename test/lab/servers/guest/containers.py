"""Docker and Podman."""

import json
import os
import shlex
import time

from lab import (
    admin,
    case,
    children,
    gone,
    killer,
    paste,
    read,
    run,
    scenario,
    sh,
    until,
    write,
)

IDLE = "exec httpd -f -p 8080"  # as pid 1 it has no SIGTERM handler
GRACEFUL = 'trap "exit 0" TERM; sleep 9999 & wait'
GATE = "read go </lab/gate; "
HOG = """exec awk 'BEGIN { for (s = "x";; s = s s) ; }'"""
SEGV = "exec /usr/bin/python3 -S -c 'import ctypes; ctypes.string_at(0)'"


class Box:
    def __init__(self, tool, name, script, flags=""):
        self.tool, self.name = tool, name
        self.id = sh(
            f"{tool} run -d --name {name} --network none -v /run/lab/{tool}:/lab -v /usr:/usr:ro {flags} busybox:lab sh -c {shlex.quote('echo started; ' + script)}"
        ).split()[-1]
        self.pid = int(self.state("Pid"))
        assert self.pid

    def state(self, key):
        return sh(f"{self.tool} inspect -f '{{{{.State.{key}}}}}' {self.name}")

    def restarted(self, times):
        config = lambda: json.loads(read(f"/var/lib/docker/containers/{self.id}/config.v2.json"))
        until(lambda: (now := config())["RestartCount"] == times and not now["State"]["Running"], 300)

    def ended(self, status, name, *truth, **more):
        gone(self.pid)
        time.sleep(2)
        shown = until(lambda: '"Status": "exited"' in (text := sh(f"{self.tool} inspect {self.name}")) and text)
        assert json.loads(shown)[0]["State"]["ExitCode"] == status, shown
        paste(f"{self.tool}-inspect-{name}", shown)
        self.case(name, *truth, **more)

    def case(self, name, *truth, **more):
        case(f"{self.tool}-{name}", {"name": self.name, "id": self.id[:12], "pid": self.pid}, *truth, **more)


def release(tool):
    sh(f"echo >/run/lab/{tool}/gate")


def common(tool, prefix):
    sh(f"mkdir /run/lab/{tool}; mkfifo -m 666 /run/lab/{tool}/gate; {tool} import /opt/busybox.tar busybox:lab")
    box = Box(tool, prefix + "etl", GATE + HOG, "-m 48m")
    release(tool)
    box.ended(137, "oom", "kernel-oom", "Its main process reached the container's memory limit.", sig="SIGKILL")

    box = Box(tool, prefix + "render", f"({GATE}{HOG}); {IDLE}", "-m 48m")
    child = until(lambda: children(box.pid))[0]
    release(tool)
    gone(child)
    time.sleep(15)
    assert box.state("Status") == "running"
    case(
        f"{tool}-oom-child",
        child,
        "kernel-oom",
        "A child reached the container's limit, and the container lived on.",
        sig="SIGKILL",
    )
    paste(f"{tool}-inspect-oom-child-running", sh(f"{tool} inspect {box.name}"))
    request = admin(f"{tool} kill {box.name}")
    box.ended(
        137,
        "kill-after-child-oom",
        "supervisor",
        f"It outlived a child's OOM kill by over 15 s; then {tool} kill.",
        sig="SIGKILL",
        request=request,
    )

    box = Box(tool, prefix + "web", GRACEFUL)
    request = admin(f"{tool} stop {box.name}")
    why = f"{tool} stop; it caught SIGTERM and exited 0."
    box.ended(0, "stop", "supervisor", why, code=0, request=request, also=["self-exit"])

    box = Box(tool, prefix + "queue", IDLE)
    request = admin(f"{tool} stop -t 3 {box.name}")
    why = f"{tool} stop; SIGTERM had no effect, so SIGKILL followed."
    box.ended(137, "stop-timeout", "supervisor", why, sig="SIGKILL", request=request)

    box = Box(tool, prefix + "cache", IDLE)
    request = admin(f"{tool} kill {box.name}")
    box.ended(137, "kill", "supervisor", f"{tool} kill.", sig="SIGKILL", request=request)

    box = Box(tool, prefix + "scratch", IDLE)
    request = admin(f"{tool} rm -f {box.name}")
    gone(box.pid)
    box.case("rm-f", "supervisor", f"{tool} rm -f.", sig="SIGKILL", request=request)

    box = Box(tool, prefix + "billing", IDLE)
    by = killer("ops", f"/bin/kill -9 {box.pid}", sudo=True)
    box.ended(
        137, "host-kill", "peer-signal", "sudo kill -9 of its main process, from the host.", sig="SIGKILL", killer=by
    )

    box = Box(tool, prefix + "migrate", GATE + "exit 137")
    release(tool)
    box.ended(137, "exit-137", "self-exit", "It called exit(137) itself.", code=137)

    box = Box(tool, prefix + "thumbs", GATE + SEGV)
    release(tool)
    box.ended(139, "segv", "crash", "Python read address 0.", sig="SIGSEGV")


@scenario
def docker():
    since = int(time.time())
    common("docker", "")
    box = Box("docker", "flaky", "sleep 4; exit 1", "--restart on-failure:3")
    box.restarted(3)
    box.ended(1, "restart-loop", "self-exit", "It exited 1 four times under --restart on-failure:3.", code=1)
    box = Box("docker", "leaky", "sleep 4; " + HOG, "--restart on-failure:2 -m 48m")
    box.restarted(2)
    box.ended(137, "oom-loop", "kernel-oom", "OOM-killed three times under --restart on-failure:2.", sig="SIGKILL")
    paste("docker-events", sh(f"docker events --since {since} --until {int(time.time())}"))
    paste("docker-events-json", sh(f"docker events --format json --since {since} --until {int(time.time())}"))
    paste("docker-ps", sh("docker ps -a"))
    box = Box("docker", "proxy", IDLE)
    request = admin("systemctl restart docker")
    why = "dockerd was restarted and stopped its containers."
    box.ended(137, "daemon-restart", "supervisor", why, sig="SIGKILL", request=request)


@scenario
def docker_compose():
    service = {"image": "busybox:lab", "network_mode": "none", "command": ["sh", "-c", IDLE], "stop_grace_period": "3s"}
    os.makedirs("/srv/store")
    write("/srv/store/compose.yaml", json.dumps({"services": {"checkout": service}}))
    sh("docker compose -f /srv/store/compose.yaml up -d")
    ident, pid = sh("docker inspect -f '{{.Id}} {{.State.Pid}}' store-checkout-1").split()
    request = admin("docker compose -f /srv/store/compose.yaml stop")
    gone(pid)
    ways = {"service": "checkout", "name": "store-checkout-1", "id": ident[:12], "pid": pid}
    case(
        "compose-stop-timeout",
        ways,
        "supervisor",
        "docker compose stop; it outlasted stop_grace_period.",
        sig="SIGKILL",
        request=request,
    )


@scenario
def podman():
    common("podman", "p-")
    paste("podman-events", sh("podman events --stream=false --since 1h"))
    paste("podman-ps", sh("podman ps -a"))


@scenario
def podman_rootless():
    out = run(
        "ml",
        f"podman import -q /opt/busybox.tar busybox:lab; podman run -d --name notebook --network none -m 48m -v /run/lab/podman:/lab busybox:lab "
        f"sh -c {shlex.quote(GATE + HOG)} && podman inspect -f '{{{{.State.Pid}}}}' notebook",
    )
    ident, pid = out.split()[-2:]
    assert pid.isdigit(), out
    release("podman")
    gone(pid)
    assert run("ml", "podman wait notebook").endswith("137")
    case(
        "podman-rootless-oom",
        {"name": "notebook", "id": ident[:12], "pid": pid},
        "kernel-oom",
        "A user's own container reached its limit.",
        sig="SIGKILL",
    )
