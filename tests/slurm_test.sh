#!/usr/bin/env bash
# Runs nightly/slurm-array.sh on a one-node Slurm of its own. Usage: slurm_test.sh PROGRAM. Exits with 77 if it cannot.
set -euo pipefail
for tool in munged slurmctld slurmd sbatch; do
  command -v "$tool" >/dev/null || { echo "$tool is not installed" && exit 77; }
done
((EUID == 0)) || { echo "slurmd needs root" && exit 77; }

script=$(realpath "$(dirname "$0")/../nightly/slurm-array.sh")
export GEMMFUZZ
GEMMFUZZ=$(realpath "$1")
cd "$(mktemp -d)"
chmod 755 .
trap 'kill $(jobs -p); wait; rm -rf "$PWD"' EXIT
mkdir state spool
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
mungekey --keyfile=munge.key
munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
  --seed-file="$PWD/munge.seed" &>munge.log &
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D &>controller.log &
slurmd -D &>node.log &

status=0
SHARDS=2 SBATCH_ARGS=--cpus-per-task=1 timeout 120 "$script" night --target cblas --profile small --cases 2000 \
  --plant lost_last_term >merged.txt || status=$?
tail merged.txt ./*.log
((status == 1))
grep -q '4,000 cases checked' merged.txt
grep -q '^1 new finding' merged.txt
[[ -s night/merged/index.html ]]
