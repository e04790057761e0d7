"""The servers' masters die, or are restarted under their workers."""

from lab import admin, case, children, gone, job, killer, main_pid, scenario, sh, until


@scenario
def nginx_master():
    master = main_pid("nginx")
    worker = children(master)[0]
    by = killer("ops", f"/bin/kill -SEGV {worker}", sudo=True)
    gone(worker)
    case("variant-nginx-sent-segv", worker, "peer-signal", "sudo kill -SEGV of a worker.", sig="SIGSEGV", killer=by)
    sh("systemctl restart nginx")
    master = main_pid("nginx")
    worker = until(lambda: children(master))[0]
    by = killer("ops", f"/bin/kill -9 {master}", sudo=True)
    gone(master, worker)
    until(lambda: sh("systemctl is-failed nginx", False) == "failed")
    ways = {"pid": master, "unit": "nginx.service"}
    case("variant-nginx-master-kill", ways, "peer-signal", "sudo kill -9 of the master.", sig="SIGKILL", killer=by)
    case("variant-nginx-orphan", worker, "supervisor", "systemd cleaned up after the master.", also=["self-exit"])


@scenario
def nginx_survives():
    sh("systemctl start nginx; curl -s 127.0.0.1")
    master = main_pid("nginx")
    admin("logrotate -f /etc/logrotate.d/nginx")
    assert main_pid("nginx") == master
    case("nginx-survives-logrotate", master, None, "logrotate had it sent SIGUSR1. It is still running.")


@scenario
def gunicorn_stop():
    until(lambda: sh("curl -s 127.0.0.1:8000", False) == "ok")
    master = main_pid("shop")
    request = admin("systemctl stop shop")
    ways = {"pid": master, "unit": "shop.service"}
    why = "systemctl stop, and it exited 0."
    case("variant-gunicorn-stop", ways, "supervisor", why, code=0, request=request, also=["self-exit"])


@scenario
def supervisord_restart():
    sh("supervisorctl start courier")
    pid = job("courier")
    request = admin("systemctl restart supervisor")
    gone(pid)
    why = "supervisord was restarted, and stopped its programs."
    case("variant-supervisord-restart", {"pid": pid, "name": "courier"}, "supervisor", why, sig="SIGTERM", request=request)
