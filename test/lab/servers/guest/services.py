"""nginx, PostgreSQL, gunicorn, supervisord and Redis."""

import subprocess
import time

from lab import (
    admin,
    case,
    children,
    gone,
    job,
    killer,
    main_pid,
    paste,
    read,
    scenario,
    sh,
    until,
)

POSTGRES = "postgresql@17-main"


@scenario
def nginx():
    master = main_pid("nginx")
    worker = children(master)[0]
    by = killer("ops", f"/bin/kill -9 {worker}", sudo=True)
    case("nginx-worker-kill", worker, "peer-signal", "sudo kill -9 of a worker.", sig="SIGKILL", killer=by)
    paste("nginx-error", read("/var/log/nginx/error.log"))
    worker = children(master)[0]
    request = admin("systemctl reload nginx")
    gone(worker)
    case(
        "nginx-reload",
        worker,
        "supervisor",
        "On a reload the master dismissed it, and it exited 0.",
        code=0,
        request=request,
        also=["self-exit"],
    )


def backend(sql):
    client = subprocess.Popen(
        ["runuser", "-upostgres", "--", "psql", "-Atc", "select pg_backend_pid()", "-c", sql],
        cwd="/",
        stdout=-1,
        stderr=-2,
        text=True,
    )
    return int(client.stdout.readline())


@scenario
def postgres():
    pid = backend("select pg_sleep(999)")
    sender = backend(f"select pg_terminate_backend({pid})")
    gone(pid)
    case(
        "postgres-terminate-backend",
        pid,
        "peer-signal",
        "Another session ran pg_terminate_backend.",
        code=1,
        killer={"pid": sender},
        also=["supervisor", "self-exit"],
    )
    pid, other = backend("select pg_sleep(999)"), backend("select pg_sleep(999)")
    by = killer("ops", f"/bin/kill -9 {pid}", sudo=True)
    gone(pid, other)
    time.sleep(3)
    until(lambda: "accepting" in sh("pg_isready", False))
    case("postgres-kill", pid, "peer-signal", "sudo kill -9 of a backend.", sig="SIGKILL", killer=by)
    case(
        "postgres-sibling",
        other,
        "supervisor",
        "The postmaster sent SIGQUIT to all backends after one was killed.",
        code=2,
        also=["self-exit"],
    )
    pid = backend("select pg_sleep(999)")
    request = admin(f"systemctl restart {POSTGRES}")
    gone(pid)
    until(lambda: "accepting" in sh("pg_isready", False))
    why = "Its server was restarted, and ended each session."
    case("postgres-restart", pid, "supervisor", why, code=1, request=request, also=["self-exit"])
    sh(f"systemctl set-property --runtime {POSTGRES} MemoryMax=150M")
    pid = backend("select array_agg(repeat('x', 100000) || g) from (select generate_series(1, 9000) g) t")
    gone(pid)
    time.sleep(8)
    case("postgres-oom", pid, "kernel-oom", "A query reached the unit's MemoryMax.", sig="SIGKILL")
    paste("postgres-log", read("/var/log/postgresql/postgresql-17-main.log"))


@scenario
def gunicorn():
    sh("systemctl start shop")
    master = main_pid("shop")
    for path, name, cause, why, end in (
        ("slow", "timeout", "supervisor", "The master sent SIGABRT after --timeout, and the worker exited 1.", {}),
        ("export", "oom", "kernel-oom", "A request reached the unit's MemoryMax.", {"sig": "SIGKILL"}),
    ):
        until(lambda: sh("curl -s 127.0.0.1:8000", False) == "ok")
        (worker,) = children(master)
        sh(f"curl -s 127.0.0.1:8000/{path}", False)
        gone(worker)
        case(f"gunicorn-{name}", worker, cause, why, **end)
    until(lambda: sh("curl -s 127.0.0.1:8000", False) == "ok")
    (worker,) = children(master)
    by = killer("ops", f"/bin/kill -9 {worker}", sudo=True)
    case(
        "gunicorn-kill",
        worker,
        "peer-signal",
        "sudo kill -9; gunicorn says 'Perhaps out of memory?'.",
        sig="SIGKILL",
        killer=by,
    )
    until(lambda: sh("curl -s 127.0.0.1:8000", False) == "ok")
    (worker,) = children(master)
    request = admin("systemctl reload shop")
    gone(worker)
    why = "The master replaced it on a reload."
    case("gunicorn-reload", worker, "supervisor", why, request=request, also=["self-exit"])
    paste("gunicorn-journal", sh("journalctl -u shop"))


@scenario
def supervisord():
    sh("supervisorctl start mailer indexer importer notifier")
    ways = {name: {"pid": job(name), "name": name} for name in ("mailer", "indexer", "importer", "notifier")}
    gone(ways["importer"]["pid"])
    case("supervisord-exit", ways["importer"], "self-exit", "It exited 3.", code=3)
    request = admin("supervisorctl stop mailer indexer")
    case("supervisord-stop", ways["mailer"], "supervisor", "supervisorctl stop.", sig="SIGTERM", request=request)
    case(
        "supervisord-stop-timeout",
        ways["indexer"],
        "supervisor",
        "It ignored SIGTERM past stopwaitsecs.",
        sig="SIGKILL",
        request=request,
    )
    by = killer("ml", f"/bin/kill -9 {ways['notifier']['pid']}")
    case("supervisord-kill", ways["notifier"], "peer-signal", "Its owner's kill -9.", sig="SIGKILL", killer=by)
    time.sleep(2)
    paste("supervisord-log", read("/var/log/supervisor/supervisord.log"))


@scenario
def redis():
    def current():
        until(lambda: sh("redis-cli ping", False) == "PONG")
        return main_pid("redis-server")

    pid = current()
    sh("redis-cli debug segfault", False)
    gone(pid)
    case("redis-segv", pid, "crash", "It faulted, wrote its bug report and raised SIGSEGV again.", sig="SIGSEGV")
    pid = current()
    sh("redis-cli shutdown nosave", False)
    gone(pid)
    case("redis-shutdown", pid, "self-exit", "A client sent SHUTDOWN.", code=0)
    pid = current()
    request = admin("dpkg -i /opt/debs/redis-server_*.deb")
    gone(pid)
    case(
        "redis-dpkg",
        pid,
        "supervisor",
        "Its package was installed again, which restarted the unit.",
        request=request,
        also=["self-exit"],
    )
    pid = current()
    sh("f=$(realpath /usr/lib/x86_64-linux-gnu/liblzf.so.1); cp $f $f.new; mv $f.new $f")
    request = admin("needrestart -l -r a")
    gone(pid)
    case(
        "redis-needrestart",
        pid,
        "supervisor",
        "needrestart restarted it after a library was replaced.",
        request=request,
        also=["self-exit"],
    )
    pid = current()
    sh("systemctl set-property --runtime redis-server MemoryMax=80M; redis-cli debug populate 4000 key 100000", False)
    gone(pid)
    current()
    case(
        "redis-oom",
        {"pid": pid, "unit": "redis-server.service"},
        "kernel-oom",
        "It reached MemoryMax, and systemd restarted it.",
        sig="SIGKILL",
    )
    paste("redis-log", read("/var/log/redis/redis-server.log"))
