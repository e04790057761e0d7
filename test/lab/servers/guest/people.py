"""The ways in which people end each other's jobs."""

import os

from lab import admin, case, gone, job, killer, login, run, scenario, sh, until, write


def background(user, name, command=None):
    run(user, f"nohup {command or f'/opt/app/job {name} idle'} >/dev/null 2>&1 </dev/null &")
    return job(name)


@scenario
def people():
    pid = background("ml", "train")
    write("/etc/cron.d/cleanup", "* * * * * root pkill -f 'job [t]rain'\n")
    gone(pid)
    os.unlink("/etc/cron.d/cleanup")
    case(
        "people-cron-pkill",
        pid,
        "peer-signal",
        "root's cron job ran pkill -f.",
        sig="SIGTERM",
        killer={"comm": "pkill", "uid": 0},
    )

    pid = background("ml", "sweep")
    case(
        "people-killall",
        pid,
        "peer-signal",
        "sudo killall -9 job.",
        sig="SIGKILL",
        killer=killer("ops", "killall -9 job", sudo=True),
    )

    pid = background("ml", "board", "sh -c 'echo $$ >/run/lab/board.pid; exec python3 -m http.server 6006'")
    until(lambda: sh("ss -Hltn sport = 6006"))
    case(
        "people-fuser",
        pid,
        "peer-signal",
        "sudo fuser -k of its port.",
        sig="SIGKILL",
        killer=killer("ops", "fuser -k 6006/tcp", sudo=True),
    )

    pid = background("ml", "collector")
    write(
        "/etc/logrotate.d/collector",
        f"/var/log/collector.log {{\nrotate 1\npostrotate\n/bin/kill -HUP {pid}; /bin/kill -USR1 {pid}\nendscript\n}}\n",
    )
    sh("echo x >/var/log/collector.log")
    admin("logrotate -f /etc/logrotate.d/collector")
    gone(pid)
    os.unlink("/etc/logrotate.d/collector")
    case(
        "people-logrotate",
        pid,
        "peer-signal",
        "A postrotate script sent SIGHUP, which nohup ignores, and SIGUSR1, which it does not.",
        sig="SIGUSR1",
        killer={"comm": "kill", "uid": 0},
    )

    run("ml", "tmux new -d -s work 'exec /opt/app/job pane idle'")
    pid = job("pane")
    run("ml", "tmux kill-session -t work")
    gone(pid)
    case(
        "people-tmux",
        pid,
        "kernel-signal",
        "tmux kill-session closed its terminal.",
        sig="SIGHUP",
        also=["peer-signal", "supervisor"],
    )

    session = login("ml", "bash -i", "-tt")
    session.stdin.write("/opt/app/job foreground idle\n")
    session.stdin.flush()
    pid = job("foreground")
    session.kill()
    session.wait()
    case("people-ssh-client", session.pid, "peer-signal", "The scenario killed the ssh client.", sig="SIGKILL")
    gone(pid)
    case(
        "people-ssh-drop",
        pid,
        "kernel-signal",
        "The connection dropped under an interactive shell, which passes the hangup on to its job.",
        sig="SIGHUP",
        also=["peer-signal"],
    )

    pid = background("intern", "scrape")
    request = admin("loginctl terminate-user intern")
    gone(pid)
    case("people-terminate-user", pid, "supervisor", "sudo loginctl terminate-user.", sig="SIGTERM", request=request)


@scenario
def people_limits():
    pid = background("ml", "slow", "timeout 8 /opt/app/job slow idle")
    gone(pid)
    case("people-timeout", pid, "peer-signal", "timeout(1) ended it.", sig="SIGTERM", killer={"comm": "timeout"})

    pid = background("ml", "busy", "prlimit --cpu=3:30 --core=0 /opt/app/job busy spin")
    gone(pid)
    case("people-cpu-limit", pid, "kernel-signal", "It reached its soft CPU limit.", sig="SIGXCPU")

    pid = background("intern", "crawl")
    by = killer("ops", "pkill -9 -u intern -x job", sudo=True)
    gone(pid)
    case("people-pkill-user", pid, "peer-signal", "sudo pkill -9 -u.", sig="SIGKILL", killer=by)
