#!/usr/bin/env bash
# Runs a command in an emulated guest that has a Soft-RoCE device (rxe0) and sees this
# machine's files read-only. Exits with the command's status. The guest has no network card.
#   usage: roce_guest.sh FOLDER COMMAND...   (FOLDER is /run/out in the guest)
# $ROCE_CACHE keeps the guest's kernel.
set -euo pipefail
cache=$ROCE_CACHE
export PATH=$PATH:/usr/sbin:/sbin
if [[ ! -f $cache/initrd ]]; then
  mkdir -p "$cache"/root/{bin,mod,host}
  (
    cd "$cache"
    apt-get download "$(apt-cache depends linux-image-amd64 | awk '/Depends:/ {print $2; exit}')"
    dpkg -x linux-image-*.deb kernel
    version=$(ls kernel/lib/modules)
    depmod -b kernel "$version"
    modprobe -d kernel -S "$version" -a --show-depends \
      virtio_pci 9pnet_virtio 9p dummy crc32_generic rdma_rxe |
      awk '$1 == "insmod" && !seen[$2]++ {print $2}' |
      while read -r ko; do cp "$ko" root/mod; basename "$ko"; done >root/modules
    cp kernel/boot/vmlinuz-* vmlinuz
    cp /bin/busybox root/bin
    cat >root/init <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
for m in $(cat /modules); do insmod /mod/$m; done
opts=trans=virtio,version=9p2000.L,msize=512000
mount -t 9p -o $opts,ro,cache=loose host /host
mount -t proc proc /host/proc
mount -t sysfs sys /host/sys
mount -t devtmpfs dev /host/dev
mkdir /host/dev/shm
mount -t tmpfs shm /host/dev/shm
ln -s /proc/self/fd /host/dev/fd
mount -t tmpfs run /host/run
mkdir /host/run/out /host/run/tmp
mount -t 9p -o $opts out /host/run/out
exec switch_root /host /bin/bash /run/out/job
INIT
    chmod +x root/init
    (cd root && find . | cpio --quiet -o -H newc) >initrd.new
    mv initrd.new initrd
    rm -r kernel root linux-image-*.deb
  )
fi
out=$1
shift
rm -f "$out/status"
cat >"$out/job" <<JOB
export PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/run/tmp HOME=/run/tmp
ulimit -l unlimited
ip link set lo up
ip link add rx0 mtu 4200 type dummy
ip addr add 10.77.0.1/24 dev rx0
ip link set rx0 up
rdma link add rxe0 type rxe netdev rx0
cd $(printf %q "$PWD")
$(printf '%q ' "$@") </dev/null 2>&1 | cat
echo \${PIPESTATUS[0]} >/run/out/status
sync; echo o >/proc/sysrq-trigger; sleep 10
JOB
timeout 1500 qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 2G \
  -nic none -nodefaults -display none -serial stdio -no-reboot \
  -kernel "$cache/vmlinuz" -initrd "$cache/initrd" \
  -append 'console=ttyS0 quiet loglevel=3 panic=-1 mitigations=off' \
  -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
  -virtfs "local,path=$out,mount_tag=out,security_model=none" </dev/null
exit "$(cat "$out/status")"
