"""Programs that start several others, and react when one of them dies."""

from lab import case, job, killer, login, paste, scenario, sh, until, write

POOL = """import concurrent.futures as cf, os, time
def work(n):
    open(f"/run/lab/pool{n}.pid", "w").write(str(os.getpid())); time.sleep(5); hoard = []
    while n == 0: hoard.append(b"x" * (4 << 20))
    time.sleep(999)
open("/run/lab/pool.pid", "w").write(str(os.getpid()))
with cf.ProcessPoolExecutor(3) as pool: list(pool.map(work, range(3)))
"""


@scenario
def pool():
    write("/opt/app/pool.py", POOL)
    session = login(
        "ml", "systemd-run -q --user --scope -p MemoryMax=150M -p OOMPolicy=continue python3 /opt/app/pool.py"
    )
    parent, hog, other = job("pool"), job("pool0"), job("pool1")
    assert "BrokenProcessPool" in session.communicate()[0]
    case("pool-oom", hog, "kernel-oom", "A ProcessPoolExecutor worker reached its scope's limit.", sig="SIGKILL")
    case(
        "pool-sibling",
        other,
        "supervisor",
        "The broken pool's parent terminated the other workers.",
        sig="SIGTERM",
        killer={"pid": parent},
        also=["peer-signal"],
    )
    case("pool-parent", parent, "self-exit", "It exited 1 with BrokenProcessPool.", code=1)


@scenario
def make():
    session = login(
        "ml",
        """mkdir -p src; cd src; echo '#include "/dev/zero"' >big.cc; echo 'int f() { return 1; }' | tee a.cc >b.cc
                             echo $$; exec make -j3 -B a.o b.o big.o""",
    )
    parent = int(session.stdout.readline())
    compiler = int(until(lambda: sh("pgrep -f '^/[^ ]*cc1plus.*big.cc'", False)))
    paste("make-stderr", out := session.communicate()[0])
    assert "Killed signal" in out, out
    case(
        "make-compiler",
        {"pid": compiler, "name": "cc1plus"},
        "kernel-oom",
        "The compiler used up the machine's memory.",
        sig="SIGKILL",
    )
    case("make-parent", parent, "self-exit", "make exited 2 after its compiler was killed.", code=2)


@scenario
def mpirun():
    session = login("ml", "mpirun --oversubscribe -n 3 /opt/app/job rank idle")
    ranks = [job(f"rank{n}") for n in range(3)]
    by = killer("ml", f"/bin/kill -9 {ranks[1]}")
    paste("mpirun-stderr", session.communicate()[0])
    case("mpirun-rank", ranks[1], "peer-signal", "kill -9 of one rank.", sig="SIGKILL", killer=by)
    case("mpirun-sibling", ranks[2], "supervisor", "mpirun ended the other ranks.", also=["peer-signal"])


@scenario
def mpirun_variants():
    for name, mode, cause, why, end in (
        ("exit", "exit 3", "self-exit", "One rank exited 3.", {"code": 3}),
        ("segv", "segv", "crash", "One rank read address 0.", {"sig": "SIGSEGV"}),
    ):
        rank = f"exec /opt/app/job {name} $([ $OMPI_COMM_WORLD_RANK = 0 ] && echo {mode} || echo idle)"
        session = login("ml", f"mpirun --oversubscribe -n 2 sh -c '{rank}'")
        first, other = job(f"{name}0"), job(f"{name}1")
        session.communicate()
        case(f"variant-mpirun-{name}", first, cause, why, **end)
        case(f"variant-mpirun-after-{name}", other, "supervisor", "mpirun ended the other rank.", also=["peer-signal"])
