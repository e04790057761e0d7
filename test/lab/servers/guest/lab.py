"""What the scenarios share. Runs inside the guest only; the truth goes to /out/truth.jsonl."""

import json
import os
import shlex
import subprocess
import sys
import time
import traceback

ML, OPS, INTERN = 1001, 1002, 1003
SSH = "ssh -i/opt/lab/key -oStrictHostKeyChecking=no -oLogLevel=ERROR -oKexAlgorithms=curve25519-sha256".split()
SCENARIOS = {}


def scenario(fn):
    SCENARIOS[fn.__name__] = fn


def sh(command, check=True):
    run = subprocess.run(
        command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert not (check and run.returncode), (command, run.stdout)
    return run.stdout.strip()


def login(user, command, *flags):
    return subprocess.Popen(
        [*SSH, *flags, f"{user}@127.0.0.1", command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(user, command):
    return login(user, command).communicate()[0].strip()


def ask(user, command):
    """Runs a command that asks a manager to end something, and returns it for `case`."""
    run(user, command)
    return {"user": user, "command": command}


def admin(command):
    return ask("ops", "sudo " + command)


def killer(user, command, sudo=False):
    """Runs the command from a fresh login and returns who that was."""
    pid = run(user, "sudo " * sudo + "sh -c " + shlex.quote(f"echo $$; exec {command}")).split()[0]
    uid = {"ml": ML, "ops": OPS, "intern": INTERN}[user]
    return {"pid": int(pid), "comm": os.path.basename(command.split()[0]), "uid": 0 if sudo else uid, "loginUid": uid}


def until(test, limit=200):
    end = time.time() + limit
    while not (value := test()):
        assert time.time() < end, "timed out"
        time.sleep(0.4)
    return value


def read(path):
    try:
        return open(path).read().strip()
    except OSError:
        return ""


def write(path, text):
    with open(path, "w") as f:
        f.write(text)


def job(name):
    pid = int(until(lambda: read(f"/run/lab/{name}.pid")))
    os.unlink(f"/run/lab/{name}.pid")
    return pid


def children(pid):
    return [int(child) for child in sh(f"pgrep -P {pid}", False).split()]


def main_pid(unit):
    return int(sh(f"systemctl show -p MainPID --value {unit}"))


def gone(*pids):
    until(lambda: not any(os.path.exists(f"/proc/{pid}") for pid in pids))


def now():
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def case(name, targets, cause, why, sig=None, code=None, killer=None, request=None, at=None, also=()):
    """One question for each way of asking: targets is a pid, or {way: target}."""
    details = dict(signal=sig, exitCode=code, killer=killer, request=request, at=at, tolerated=list(also) or None)
    for way, target in (targets if isinstance(targets, dict) else {"pid": targets}).items():
        row = dict(name=f"{name}.{way}", target=str(target), cause=cause, why=why, notedAt=round(time.time() * 1000))
        row.update({key: value for key, value in details.items() if value is not None})
        with open("/out/truth.jsonl", "a") as f:
            print(json.dumps(row), file=f)


def paste(name, text):
    write(f"/out/pasted/{name}.log", text + "\n")


def main():
    assert "node1" == read("/etc/hostname") and os.path.exists("/dev/virtio-ports/lab"), "not the guest"
    sh("mkdir -p /out/pasted; install -d -m 777 /run/lab")
    write("/proc/self/oom_score_adj", "0")  # Podman inherits it
    if int(read("/proc/sys/kernel/ns_last_pid")) < 100000:
        sh("echo 210000 >/proc/sys/kernel/ns_last_pid")  # apart from Slurm's job ids
    # Open logins keep the users' managers running between scenarios.
    idle = [login(user, "cat") for user in ("ml", "ops")]
    for name, fn in SCENARIOS.items():
        if name.startswith(tuple(sys.argv[1:]) or ""):
            began = time.time()
            try:
                fn()
                print("ok", name, round(time.time() - began), flush=True)
            except Exception:
                print("FAILED", name, traceback.format_exc(), flush=True)
            time.sleep(2)
    for session in idle:
        session.communicate()
