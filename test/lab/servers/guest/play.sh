# Run by lab.service. The disks are this folder (vdb), the place for the results (vdc) and, if any, the product (vdd).
[[ -e /dev/virtio-ports/lab ]] || exit
cd /opt/lab || exit
# A port takes one writer, and daemons that outlive the scenarios must not hold it.
exec > >(exec cat >/dev/virtio-ports/lab) 2>&1

set_up() {
  NEEDRESTART_SUSPEND=1 dpkg -i /opt/debs/{libauparse,auditd,acct}*.deb >/dev/null &&
    mount -o ro /dev/vdd /usr/local &&
    whokilled setup --apply
}

echo booted
install -D -m 755 job.py /opt/app/job
if [[ -e /dev/vdd ]]; then set_up || { echo 'FAILED setup' && sleep 1 && exit 1; }; fi

# This one uses up all memory, so it plays alone, and before there is a pod to kill in its place.
python3 scenarios.py make
python3 scenarios.py docker kubelet &
lanes=($!)
python3 scenarios.py podman nginx postgres gunicorn redis &
lanes+=($!)
# These share a lane, since they all run `job` and one of them kills by that name.
python3 scenarios.py slurm supervisord pool mpirun people &
wait "${lanes[@]}" $!

sleep 3
journalctl --sync
cd /
shopt -s nullglob
tar -c --ignore-failed-read --exclude-from /opt/lab/left-out.txt $(grep -v '^#' /opt/lab/evidence.txt) 2>/dev/null | zstd -1 >/tmp/results
tar -cf /dev/vdc -C /tmp results && sync && echo collected
sleep 1
