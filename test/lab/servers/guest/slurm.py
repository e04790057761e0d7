"""Slurm on one node. The pid asked for is the user's program, a child of the batch script or an srun task."""

from lab import admin, ask, case, gone, job, killer, paste, read, run, scenario, sh, until


def submit(name, mode, flags="", srun=""):
    out = run("ml", f"sbatch --parsable -J {name} {flags} --wrap '{srun} /opt/app/job {name} {mode}'")
    assert out.isdigit(), out
    return name, out, job(name)


def ended(submitted, state, cause, why, step=False, **truth):
    name, ident, pid = submitted
    gone(pid)
    until(lambda: not sh(f"squeue -h -j {ident}"))
    shown = sh(f"scontrol show job {ident}")
    assert f"JobState={state}" in shown, shown
    paste(f"slurm-scontrol-{name}", shown)
    paste(f"slurm-out-{name}", read(f"/home/ml/slurm-{ident}.out"))
    case(f"slurm-{name}", {"job": ident, "pid": pid, **({"step": f"{ident}.0"} if step else {})}, cause, why, **truth)


@scenario
def slurm():
    sh("systemctl start slurmctld slurmd")
    until(lambda: "idle" in sh("sinfo -h", False))
    late = submit("time-limit", "idle", "-t 1")
    stubborn = submit("time-limit-stubborn", "stubborn", "-t 1", "srun")

    this = submit("scancel-owner", "idle")
    request = ask("ml", f"scancel {this[1]}")
    ended(this, "CANCELLED", "supervisor", "Its owner ran scancel.", request=request)
    this = submit("scancel-admin", "idle", srun="srun")
    request = admin(f"scancel {this[1]}")
    ended(this, "CANCELLED", "supervisor", "An administrator ran sudo scancel.", request=request)
    ended(submit("oom", "grow", "--mem 80"), "OUT_OF_MEMORY", "kernel-oom", "It reached --mem.", sig="SIGKILL")
    ended(
        submit("oom-srun", "grow", "--mem 120", "srun"),
        "",
        "kernel-oom",
        "An srun step reached --mem.",
        step=True,
        sig="SIGKILL",
    )
    for name, srun in (("peer-kill", ""), ("peer-kill-srun", "srun")):
        this = submit(name, "idle", srun=srun)
        by = killer("ml", f"/bin/kill -9 {this[2]}")
        ended(
            this,
            "FAILED",
            "peer-signal",
            "kill -9 of the job's program from a login; the batch script passed on 137.",
            sig="SIGKILL",
            killer=by,
        )
    ended(submit("exit-1", "exit 1"), "FAILED", "self-exit", "The program exited 1.", code=1)
    ended(late, "TIMEOUT", "supervisor", "It reached its time limit.")
    ended(stubborn, "TIMEOUT", "supervisor", "It reached its time limit and ignored SIGTERM.")
    for log in ("slurmctld", "slurmd"):
        paste(f"slurm-{log}", read(f"/var/log/slurm/{log}.log"))


@scenario
def slurm_array():
    ident = run(
        "ml",
        "sbatch --parsable -J shard --array 0-1 --wrap '/opt/app/job shard$SLURM_ARRAY_TASK_ID $([ $SLURM_ARRAY_TASK_ID = 0 ] && echo grow || echo exit 0)'",
    )
    assert ident.isdigit(), ident
    hog, other = job("shard0"), job("shard1")
    gone(hog, other)
    until(lambda: not sh(f"squeue -h -j {ident}"))
    assert "JobState=OUT_OF_MEMORY" in sh(f"scontrol show job {ident}_0")
    case(
        "slurm-oom-array",
        {"task": f"{ident}_0", "pid": hog},
        "kernel-oom",
        "One task of an array reached DefMemPerCPU; the other exited 0.",
        sig="SIGKILL",
    )
