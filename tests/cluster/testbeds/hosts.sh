#!/usr/bin/env bash
# Runs a command on the host "front" of a network that also has the hosts a, b and c. Each of those
# is a network namespace with a name and an sshd of its own. The addresses are 10.9.0.N and fd09::N,
# and every host also has 172.17.0.1, as on a machine with Docker.
source tests/cluster/testbeds/private.sh
hostname front

add_docker_bridge() {
  ip "$@" link add docker0 type bridge
  ip "$@" addr add 172.17.0.1/16 dev docker0
  ip "$@" link set docker0 up
}
add_docker_bridge
ip link add switch type bridge
ip addr add 10.9.0.1/24 dev switch
ip link set switch up

mkdir /run/sshd
ssh-keygen -q -t ed25519 -N '' -f "$work/key"
printf '127.0.0.1 localhost\n10.9.0.1 front\n10.9.0.9 dead\n' >"$work/hosts"
cat >"$work/sshd_config" <<CONFIG
HostKey $work/key
AuthorizedKeysFile $work/key.pub
PermitRootLogin prohibit-password
StrictModes no
PidFile none
CONFIG
cat >"$work/ssh_config" <<CONFIG
IdentityFile $work/key
UserKnownHostsFile /dev/null
StrictHostKeyChecking no
KexAlgorithms curve25519-sha256
LogLevel ERROR
CONFIG

number=1
for host in a b c; do
  number=$((number + 1))
  echo "10.9.0.$number $host" >>"$work/hosts"
  ip netns add $host
  add_docker_bridge -n $host
  ip link add to-$host type veth peer eth0 netns $host
  ip link set to-$host master switch up
  ip -n $host addr add 10.9.0.$number/24 dev eth0
  ip -n $host addr add fd09::$number/64 dev eth0 nodad
  ip -n $host link set eth0 up
  ip -n $host link set lo up
done
mount --bind "$work/hosts" /etc/hosts
mount --bind "$work/ssh_config" /etc/ssh/ssh_config
for host in a b c; do
  nsenter --net=/run/netns/$host unshare --uts sh -c "hostname $host && /usr/sbin/sshd -f $work/sshd_config"
done
"$@"
