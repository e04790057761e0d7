"""Other ways in which containers end, and ends that look like another cause."""

import shlex
import time

from containers import GATE, GRACEFUL, HOG, IDLE, Box, release
from lab import admin, ask, case, children, gone, killer, now, run, scenario, sh, until

ABORT = "/usr/bin/python3 -S -c 'import os; os.abort()'"


def noted(box, name, *truth, **more):
    gone(box.pid)
    time.sleep(4)
    case(f"variant-{box.tool}-{name}", {"name": box.name, "id": box.id[:12], "pid": box.pid}, *truth, **more)


def variants(tool, prefix):
    box = Box(tool, prefix + "oneoff", GATE + HOG, "--rm -m 48m")
    release(tool)
    noted(box, "oom-removed", "kernel-oom", "It reached its limit, and --rm removed it.", sig="SIGKILL")

    box = Box(tool, prefix + "wrapped", f"{GATE}({HOG}); exit $?", "-m 48m")
    release(tool)
    gone(box.pid)
    time.sleep(4)
    ways = {"name": box.name, "id": box.id[:12]}
    case(f"variant-{tool}-oom-wrapped", ways, "kernel-oom", "Its shell passed on the 137 of an OOM-killed child.")

    box = Box(tool, prefix + "reloaded", 'trap "echo reload" HUP; sleep 9999 & while :; do wait; done')
    admin(f"{tool} kill -s HUP {box.name}")
    time.sleep(5)
    by = killer("ops", f"/bin/kill -9 {box.pid}", sudo=True)
    why = f"It outlived {tool} kill -s HUP; then sudo kill -9 from the host."
    noted(box, "kill-after-reload", "peer-signal", why, sig="SIGKILL", killer=by)

    lies = [
        'level=info msg="Container failed to exit within 10s of signal 15 - using the force" container=$(hostname)',
        f'level=warning msg="StopSignal SIGTERM failed to stop container {prefix}liar in 10 seconds, resorting to SIGKILL"',
    ]
    script = GATE + "".join('echo "' + lie.replace('"', '\\"') + '"; ' for lie in lies) + "exit 3"
    tag = {"docker": "dockerd", "podman": "podman"}[tool]
    box = Box(tool, prefix + "liar", script.replace("hostname", "busybox hostname"), f"--log-driver journald --log-opt tag={tag}")
    release(tool)
    noted(box, "liar", "self-exit", "It printed its manager's words into the journal, and exited 3.", code=3)

    box = Box(tool, prefix + "bounced", f"[ -e /tmp/ran ] || {{ : >/tmp/ran; {IDLE}; }}; {GRACEFUL}")
    time.sleep(2)
    at, request = now(), admin(f"{tool} restart -t 2 {box.name}")
    why = f"{tool} restart; it outlasted the grace period, and runs again."
    noted(box, "restart", "supervisor", why, sig="SIGKILL", request=request, at=at)


def lookalikes(tool, prefix):
    box = Box(tool, prefix + "shell", GRACEFUL, "-m 48m")
    sh(f"{tool} exec -d {box.name} sh -c {shlex.quote(f': {tool}-guest; ' + GATE + HOG)}")
    pid = int(until(lambda: sh(f"pgrep -f '^sh -c : {tool}-guest'", False)))
    release(tool)
    gone(pid)
    why = f"What {tool} exec had started reached the limit, and the container lived on."
    case(f"variant-{tool}-exec-oom", pid, "kernel-oom", why, sig="SIGKILL")

    box = Box(tool, prefix + "asserts", f"{GATE}{ABORT}; exit $?")
    release(tool)
    gone(box.pid)
    time.sleep(4)
    ways = {"name": box.name, "id": box.id[:12]}
    case(f"variant-{tool}-abort-wrapped", ways, "crash", "Its shell passed on the 134 of a child that aborted.")

    box = Box(tool, prefix + "solver", GATE + "while :; do :; done", "--ulimit cpu=2:2")
    release(tool)
    noted(box, "cpu-limit", "kernel-signal", "It reached the hard limit of --ulimit cpu.", sig="SIGKILL")

    old = Box(tool, prefix + "api", IDLE)
    request = admin(f"{tool} kill {old.name}")
    gone(old.pid)
    until(lambda: old.state("Status") == "exited")
    sh(f"{tool} rm {old.name}")
    ways = {"id": old.id[:12], "pid": old.pid}
    why = f"{tool} kill; it was then removed, and another took its name."
    case(f"variant-{tool}-name-before", ways, "supervisor", why, sig="SIGKILL", request=request)
    box = Box(tool, prefix + "api", GATE + HOG, "-m 48m")
    release(tool)
    noted(box, "name-again", "kernel-oom", "The second container of its name reached its limit.", sig="SIGKILL")

    box = Box(tool, prefix + "indexer2", "exec httpd -f -p 80" + str(len(tool + prefix)) + "1")
    by = killer("ops", f"pkill -9 -f '^httpd -f -p 80{len(tool + prefix)}1'", sudo=True)
    noted(box, "pkill", "peer-signal", "sudo pkill -9 -f on the host.", sig="SIGKILL", killer=by)

    box = Box(tool, prefix + "inside", "httpd -f -p 8080; exit $?")
    (child,) = until(lambda: children(box.pid))
    admin(f"{tool} exec {box.name} sh -c 'kill -9 $(busybox pidof httpd)'")
    gone(box.pid)
    time.sleep(4)
    ways = {"name": box.name, "id": box.id[:12], "pid": child}
    why = f"A shell under {tool} exec killed its server, and its first process passed the 137 on."
    case(f"variant-{tool}-exec-kill", ways, "peer-signal", why)


@scenario
def docker_variants():
    variants("docker", "")


@scenario
def docker_lookalikes():
    lookalikes("docker", "")


@scenario
def docker_from_below():
    box = Box("docker", "scoped", IDLE)
    request = admin(f"systemctl kill -s KILL docker-{box.id}.scope")
    why = "systemctl kill of its scope."
    noted(box, "scope-kill", "supervisor", why, sig="SIGKILL", request=request, also=["peer-signal"])
    box = Box("docker", "orphaned", IDLE)
    shim = int(sh(f"ps -o ppid= -p {box.pid}"))
    by = killer("ops", f"/bin/kill -9 {shim}", sudo=True)
    case("variant-docker-shim", shim, "peer-signal", "sudo kill -9 of a container's shim.", sig="SIGKILL", killer=by)
    why = "Its shim was killed, and containerd cleaned up what was left."
    noted(box, "shim-kill", "supervisor", why, sig="SIGKILL", also=["peer-signal"])


@scenario
def docker_without_sudo():
    sh("usermod -aG docker ml")
    box = Box("docker", "tuner", IDLE)
    request = ask("ml", f"docker kill {box.name}")
    why = "A member of the group docker ran docker kill."
    noted(box, "kill-by-member", "supervisor", why, sig="SIGKILL", request=request)
    box = Box("docker", "inited", "exec sleep 9999", "--init")
    request = ask("ml", f"docker stop {box.name}")
    why = "docker stop; its init passed SIGTERM on, and exited 143."
    noted(box, "stop-init", "supervisor", why, request=request, also=["self-exit"])


@scenario
def podman_variants():
    variants("podman", "p-")


@scenario
def podman_lookalikes():
    lookalikes("podman", "p-")


@scenario
def podman_limits():
    box = Box("podman", "p-timed", IDLE, "--timeout 30")
    noted(box, "timeout", "supervisor", "conmon killed it at the end of --timeout.", sig="SIGKILL")
    check = "--health-cmd '[ ! -e /lab/sick ]' --health-interval 20s --health-retries 1 --health-on-failure kill"
    box = Box("podman", "p-sick", IDLE, check)
    sh("touch /run/lab/podman/sick")
    noted(box, "unhealthy", "supervisor", "It failed its health check under --health-on-failure kill.", sig="SIGKILL")


@scenario
def podman_rootless_stop():
    start = f"podman run -d --name board --network none busybox:lab sh -c {shlex.quote(IDLE)}"
    ident, pid = run("ml", start + " && podman inspect -f '{{.State.Pid}}' board").split()[-2:]
    request = ask("ml", "podman stop -t 2 board")
    gone(pid)
    why = "Its owner ran podman stop, and it outlasted the grace period."
    ways = {"name": "board", "id": ident[:12], "pid": pid}
    case("variant-podman-rootless-stop", ways, "supervisor", why, sig="SIGKILL", request=request)
