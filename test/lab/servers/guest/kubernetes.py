"""A kubelet with static pods on containerd, and no API server."""

import json
import os
import time

from containers import GRACEFUL, HOG, IDLE
from lab import admin, case, children, gone, killer, paste, read, scenario, sh, until

KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "staticPodPath": "/etc/kubernetes/manifests",
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "cgroupDriver": "systemd",
    "fileCheckFrequency": "3s",
    "authentication": {"webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "address": "127.0.0.1",
    "resolvConf": "",
}
CONTAINERD = """version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "docker.io/library/pause:lab"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = { SystemdCgroup = true }
"""
UNIT = "[Unit]\nDescription=kubelet: The Kubernetes Node Agent\n[Service]\nExecStart=/opt/kubelet --config /etc/kubernetes/kubelet.json --node-ip 192.0.2.1 -v 2\n"


def pod(name, script, settings=(), **container):
    """Starts a pod and returns the ways to ask about its one container. -v 2 is what most installers set."""
    spec = {
        "hostNetwork": True,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 3,
        "volumes": [{"name": "lab", "hostPath": {"path": "/run/lab"}}],
        "containers": [
            {
                "name": name + "-app",
                "image": "busybox:lab",
                "imagePullPolicy": "Never",
                "command": ["sh", "-c", "echo started; " + script],
                "volumeMounts": [{"name": "lab", "mountPath": "/lab"}],
                **container,
            }
        ],
        **dict(settings),
    }
    with open(f"/etc/kubernetes/manifests/{name}.json", "w") as f:
        json.dump({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}, f)
    ident = until(lambda: sh(f"ls /var/log/containers | grep '^{name}-node1_'", False))[-68:-4]
    pid = int(until(lambda: read(f"/run/containerd/io.containerd.runtime.v2.task/k8s.io/{ident}/init.pid")))
    return {"pod": f"{name}-node1", "id": ident[:12], "pid": pid}


def start_kubelet():
    sh(
        "mkdir -p /etc/kubernetes/manifests /var/log/containers; [ -p /run/lab/gate ] || mkfifo /run/lab/gate; ip addr replace 192.0.2.1/32 dev lo"
    )
    for path, text in (
        ("kubernetes/kubelet.json", json.dumps(KUBELET)),
        ("containerd/config.toml", CONTAINERD),
        ("systemd/system/kubelet.service", UNIT),
    ):
        with open("/etc/" + path, "w") as f:
            f.write(text)
    sh("""docker import /opt/busybox.tar busybox:lab; docker import -c 'CMD ["/bin/sleep", "99999"]' /opt/busybox.tar pause:lab
          docker save -o /opt/images.tar busybox:lab pause:lab; systemctl stop docker.socket docker; systemctl daemon-reload
          systemctl restart containerd; ctr -n k8s.io images import /opt/images.tar && systemctl restart kubelet""")


def variants():
    limited = {"resources": {"limits": {"memory": "48Mi"}}}
    script = f"[ -e /lab/ran ] || {{ : >/lab/ran; read go </lab/gate; {HOG}; }}; {GRACEFUL}"
    ways = pod("restarted", script, {"restartPolicy": "Always"}, **limited)
    sh("echo >/run/lab/gate")
    gone(ways["pid"])
    case("variant-kubelet-oom-restarted", ways, "kernel-oom", "It reached its limit, and runs again.", sig="SIGKILL")

    ways = pod("workers", f"(read go </lab/gate; {HOG}) & {IDLE}", **limited)
    until(lambda: children(ways["pid"]))
    sh("echo >/run/lab/gate")
    gone(ways["pid"])
    why = "A child reached the limit, and the kernel killed the whole container."
    case("variant-kubelet-oom-group", ways, "kernel-oom", why, sig="SIGKILL")

    ways = pod("failing", "read go </lab/gate; exit 2")
    sh("echo >/run/lab/gate")
    gone(ways["pid"])
    case("variant-kubelet-exit", ways, "self-exit", "It exited 2.", code=2)

    ways = pod("overdue", IDLE, {"activeDeadlineSeconds": 20})
    gone(ways["pid"])
    case("variant-kubelet-deadline", ways, "supervisor", "It ran past activeDeadlineSeconds.", sig="SIGKILL")

    probe = {"tcpSocket": {"host": "127.0.0.1", "port": 9}, "initialDelaySeconds": 5, "periodSeconds": 2}
    ways = pod("slowstart", IDLE, startupProbe=probe)
    gone(ways["pid"])
    case("variant-kubelet-startup", ways, "supervisor", "It failed its startup probe.", sig="SIGKILL")

    ways = pod("drained", GRACEFUL)
    time.sleep(5)
    os.unlink("/etc/kubernetes/manifests/drained.json")
    gone(ways["pid"])
    why = "Its pod was deleted, and it exited 0."
    case("variant-kubelet-delete-in-time", ways, "supervisor", why, code=0, also=["self-exit"])

    ways = pod("ctr-killed", IDLE)
    time.sleep(3)
    request = admin("ctr -n k8s.io tasks kill -s SIGKILL " + sh(f"ctr -n k8s.io tasks ls -q | grep ^{ways['id']}"))
    gone(ways["pid"])
    why = "sudo ctr tasks kill, behind the kubelet's back."
    case("variant-kubelet-ctr-kill", ways, "supervisor", why, sig="SIGKILL", request=request, also=["peer-signal"])


@scenario
def kubelet():
    start_kubelet()
    ways = pod("ranker", "read go </lab/gate; " + HOG, resources={"limits": {"memory": "48Mi"}})
    sh("echo >/run/lab/gate")
    gone(ways["pid"])
    case("kubelet-oom", ways, "kernel-oom", "Its container reached its memory limit.", sig="SIGKILL")
    ways = pod(
        "frontend",
        IDLE,
        livenessProbe={"tcpSocket": {"host": "127.0.0.1", "port": 9}, "initialDelaySeconds": 8, "periodSeconds": 2},
    )
    gone(ways["pid"])
    case(
        "kubelet-liveness",
        ways,
        "supervisor",
        "It failed its liveness probe and outlasted the grace period.",
        sig="SIGKILL",
    )
    ways = pod("retired", IDLE)
    time.sleep(5)
    os.unlink("/etc/kubernetes/manifests/retired.json")
    gone(ways["pid"])
    case("kubelet-delete", ways, "supervisor", "Its pod was deleted and it outlasted the grace period.", sig="SIGKILL")
    ways = pod("ledger", IDLE)
    by = killer("ops", f"/bin/kill -9 {ways['pid']}", sudo=True)
    case("kubelet-host-kill", ways, "peer-signal", "sudo kill -9 from the host.", sig="SIGKILL", killer=by)
    variants()
    time.sleep(15)
    sh("systemctl stop kubelet")
    paste("kubelet-journal", sh("journalctl -u kubelet"))
