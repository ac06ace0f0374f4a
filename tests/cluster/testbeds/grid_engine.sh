#!/usr/bin/env bash
# Runs a command beside a private Grid Engine of one host, with the parallel environment "mpi".
# $GRID_ENGINE holds its unpacked packages.
source tests/cluster/testbeds/private.sh

mount -t overlay overlay -o "lowerdir=$GRID_ENGINE/usr:/usr" /usr
# A private hosts file, so that the host's name and 127.0.0.1 resolve to each other.
host=$(hostname)
echo "127.0.0.1 $host localhost" >"$work/hosts"
mount --bind "$work/hosts" /etc/hosts
export SGE_ROOT=$work/root SGE_CELL=default
cp -a "$GRID_ENGINE/var/lib/gridengine" "$SGE_ROOT"
common=$SGE_ROOT/default/common
mkdir -p "$common" "$work"/{spooldb,qmaster/job_scripts,execd}
echo "$host" >"$common/act_qmaster"
share=/usr/share/gridengine tools=/usr/lib/gridengine
sed "s#/var/spool/gridengine#$work#; s/sgeadmin/none/" $share/default-bootstrap >"$common/bootstrap"
sed -E "s#/var/spool/gridengine#$work#; s/^(min_[ug]id).*/\1 0/; s#^mailer.*#mailer /bin/true#" \
  $share/default-configuration >"$work/global"
$tools/spoolinit berkeleydb libspoolb "$work/spooldb" init
$tools/spooldefaults configuration "$work/global"
$tools/spooldefaults complexes $share/util/resources/centry
$tools/spooldefaults usersets $share/util/resources/usersets
$tools/spooldefaults managers root
sge_qmaster
for _ in {1..20}; do qconf -sh &>/dev/null && break; sleep 0.5; done
qconf -as "$host"
sge_execd
cat >"$work/pe" <<PE
pe_name mpi
slots 8
user_lists NONE
xuser_lists NONE
start_proc_args NONE
stop_proc_args NONE
allocation_rule \$fill_up
control_slaves TRUE
job_is_first_task FALSE
urgency_slots min
accounting_summary FALSE
qsort_args NONE
PE
qconf -Ap "$work/pe"
qconf -sq | sed -E "s/^qname.*/qname all.q/; s/^hostlist.*/hostlist $host/; s/^slots.*/slots 8/
  s/^pe_list.*/pe_list mpi/; s/^load_thresholds.*/load_thresholds NONE/; s#^shell .*#shell /bin/sh#" >"$work/queue"
qconf -Aq "$work/queue"
qconf -ssconf | sed -E 's/^schedule_interval.*/schedule_interval 0:0:1/' >"$work/sched"
qconf -Msconf "$work/sched"
"$@"
