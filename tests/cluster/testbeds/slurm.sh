#!/usr/bin/env bash
# Runs a command beside a private Slurm with the nodes n1 and n2, of 4 processors each.
source tests/cluster/testbeds/private.sh

mkdir "$work"/{state,n1,n2}
export SLURM_CONF=$work/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.sock
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/%n
SlurmctldPidFile=$work/ctld.pid
SlurmdPidFile=$work/%n.pid
SlurmctldLogFile=$work/ctld.log
SlurmdLogFile=$work/%n.log
TmpFS=$work/%n
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=n[1-2] NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
mungekey -c -k "$work/key"
munged --key-file="$work/key" --socket="$work/munge.sock" --pid-file="$work/munge.pid" \
  --log-file="$work/munge.log" --seed-file="$work/seed"
slurmctld
slurmd -N n1
slurmd -N n2
for _ in {1..60}; do [[ $(sinfo -h -t idle -o %D) == 2 ]] && break; sleep 0.5; done
"$@"
