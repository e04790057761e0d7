"""Other ways in which Slurm's jobs and steps end."""

from lab import admin, ask, case, gone, job, killer, login, run, scenario, sh, until, write


def batch(name, script, flags=""):
    write(f"/opt/app/{name}.sh", f"#!/bin/sh\n{script}\n")
    ident = run("ml", f"sbatch --parsable -J {name} {flags} /opt/app/{name}.sh")
    assert ident.isdigit(), ident
    return ident


def noted(name, ident, ways, *truth, **more):
    gone(ways["pid"])
    until(lambda: not sh(f"squeue -h -t running,completing -j {ident}"))
    case(f"variant-slurm-{name}", ways, *truth, **more)


@scenario
def slurm_steps():
    timed = batch("step-time", "srun -t 1 /opt/app/job step-time idle; exit 0")
    timed_pid = job("step-time")

    ident = batch("segv", "srun /opt/app/job segv segv")
    noted("segv", ident, {"job": ident, "step": f"{ident}.0", "pid": job("segv")}, "crash", "Its task read address 0.")

    ident = batch("step-cancel", "srun /opt/app/job step-cancel idle; sleep 3; exit 0")
    pid = job("step-cancel")
    request = ask("ml", f"scancel {ident}.0")
    why = "Its owner cancelled the step, and the job went on to exit 0."
    noted("step-cancel", ident, {"step": f"{ident}.0", "pid": pid}, "supervisor", why, request=request)

    ident = batch("twins", "srun -n 2 -K sh -c 'exec /opt/app/job twin$SLURM_PROCID idle'", "-n 2")
    first, other = job("twin0"), job("twin1")
    by = killer("ml", f"/bin/kill -9 {first}")
    noted("task-kill", ident, {"job": ident, "pid": first}, "peer-signal", "kill -9 of one task.", killer=by)
    noted("task-sibling", ident, {"pid": other}, "supervisor", "srun -K ended the other task.")

    session = login("ml", "srun -J direct --mem 80 /opt/app/job direct grow")
    pid = job("direct")
    ident = sh("squeue -h -t all -n direct -o %i")
    session.communicate()
    why = "srun, with no batch script, reached --mem."
    noted("srun-oom", ident, {"job": ident, "pid": pid}, "kernel-oom", why)

    ways = {"step": f"{timed}.0", "pid": timed_pid}
    noted("step-time", timed, ways, "supervisor", "The step reached its own time limit, and the job exited 0.")


@scenario
def slurm_requests():
    ident = batch("by-name", "exec /opt/app/job by-name idle")
    pid = job("by-name")
    request = admin("scancel --name by-name")
    noted("scancel-name", ident, {"job": ident, "pid": pid}, "supervisor", "sudo scancel --name.", request=request)

    ident = batch("part", "exec /opt/app/job part$SLURM_ARRAY_TASK_ID idle", "--array 4-4")
    pid = job("part4")
    request = admin(f"scancel {ident}_4")
    why = "sudo scancel of an array's task."
    noted("scancel-task", ident, {"task": f"{ident}_4", "pid": pid}, "supervisor", why, request=request)

    ident = batch("requeued", "exec /opt/app/job requeued idle")
    pid = job("requeued")
    request = admin(f"scontrol requeuehold {ident}")
    noted("requeue", ident, {"job": ident, "pid": pid}, "supervisor", "sudo scontrol requeuehold.", request=request)

    ident = batch("stranded", "exec /opt/app/job stranded idle", "--no-requeue")
    pid = job("stranded")
    request = admin("scontrol update nodename=node1 state=down reason=repair")
    sh("scontrol update nodename=node1 state=resume")
    why = "An administrator set its node down."
    noted("node-down", ident, {"job": ident, "pid": pid}, "supervisor", why, request=request)
