#!/usr/bin/env bash
# configure.sh ROOT gives a new Debian tree its accounts and the configuration of its services. It starts nothing.
set -euo pipefail
root=$1
put() { install -D -m "${2:-644}" /dev/stdin "$root$1"; }
rm -rf "$root"/etc/apt/{sources.list*,apt.conf.d/99mmdebstrap} "$root"/var/log/apt/*
put /etc/hostname <<<node1
put /etc/hosts <<<'127.0.0.1 localhost node1'
put /etc/resolv.conf </dev/null
put /etc/sudoers.d/ops 440 <<<'ops ALL=(ALL) NOPASSWD: ALL'
put /etc/slurm/slurm.conf <<'END'
ClusterName=lab
SlurmctldHost=node1
SlurmUser=slurm
FirstJobId=48200
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld/slurmctld.pid
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdLogFile=/var/log/slurm/slurmd.log
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=/var/log/slurm/jobcomp.log
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
MinJobAge=7200
KillWait=10
ReturnToService=2
DefMemPerCPU=100
NodeName=node1 CPUs=8 RealMemory=1800
PartitionName=main Nodes=node1 Default=YES State=UP
END
put /etc/slurm/cgroup.conf <<<$'ConstrainRAMSpace=yes\nConstrainSwapSpace=yes'
put /opt/app/shop.py <<'END'
import time
def app(environ, respond):
    hoard = []
    while environ["PATH_INFO"] == "/export":
        hoard.append(b"x" * (4 << 20))
    if environ["PATH_INFO"] == "/slow":
        time.sleep(600)
    respond("200 OK", [])
    return [b"ok"]
END
put /etc/systemd/system/shop.service <<'END'
[Unit]
Description=Shop (gunicorn)
[Service]
User=www-data
ExecStart=/usr/bin/gunicorn --chdir /opt/app --timeout 20 --bind 127.0.0.1:8000 shop:app
ExecReload=/bin/kill -HUP $MAINPID
MemoryMax=120M
OOMPolicy=continue
END
for program in 'mailer idle' 'indexer stubborn' 'importer exit 3' 'notifier idle' 'courier idle'; do
  printf '[program:%s]\ncommand=/opt/app/job %s\nuser=ml\nautostart=false\nautorestart=false\nstopwaitsecs=3\n' "${program%% *}" "$program"
done | put /etc/supervisor/conf.d/jobs.conf
put /etc/systemd/system/lab.service <<'END'
[Unit]
After=multi-user.target
FailureAction=poweroff-immediate
SuccessAction=poweroff-immediate
[Service]
ExecStartPre=tar -xf /dev/vdb -C /opt/lab --no-same-owner
ExecStart=bash /opt/lab/play.sh
IgnoreSIGPIPE=no
OOMPolicy=continue
OOMScoreAdjust=-1000
[Install]
WantedBy=graphical.target
END
chroot "$root" sh -e <<'END'
useradd -m -u 1001 -s /bin/bash ml; useradd -m -u 1002 -s /bin/bash ops; useradd -m -u 1003 -s /bin/bash intern
mkdir -p /opt/lab /var/log/journal; ssh-keygen -q -t ed25519 -N '' -C lab -f /opt/lab/key
for u in ml ops intern; do install -D -m 644 /opt/lab/key.pub /home/$u/.ssh/authorized_keys; done
echo 'enable-debug-command local' >>/etc/redis/redis.conf
sed -i /pam_motd/d /etc/pam.d/sshd
echo 'LoginGraceTime 0' >/etc/ssh/sshd_config.d/lab.conf
systemctl enable lab
systemctl mask serial-getty@ttyS0 getty@tty1 apt-daily.timer apt-daily-upgrade.timer
systemctl disable slurmd slurmctld podman-auto-update podman-restart podman podman-clean-transient
mkdir -p /opt/image/bin /opt/image/usr /opt/image/tmp; cd /opt/image
cp /usr/bin/busybox bin/; for a in sh awk sleep httpd; do ln -s busybox bin/$a; done; ln -s usr/lib lib; ln -s usr/lib64 lib64
tar -cf /opt/busybox.tar .
END
