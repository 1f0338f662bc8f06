#!/bin/busybox sh
# shellcheck shell=dash
# The first process of aarch64.sh's guest. Each line that it prints starts with the name of a run.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mkdir /dev/pts && mount -t devpts pts /dev/pts
ifconfig lo up
printf 'root:x:0:0::/tmp:/bin/sh\nuser:x:1000:1000::/tmp:/bin/sh\n' >/etc/passwd
printf 'root:x:0:\nuser:x:1000:\n' >/etc/group
chmod 777 /tmp
cd /tmp || exit

# try NAME USER COMMAND_LINE
try() {
    { su "$2" -c "$3" 2>&1; echo "exit $?"; } | sed "s/^/$1: /"
    [ ! -e "$1.rec" ] || base64 "$1.rec" | sed "s/^/$1.rec: /"
}

# record NAME USER ARGUMENTS
record() {
    try "$1" "$2" ": >$1.txt && tunan-sample --output $1.rec --report $1.txt $3 && cat $1.txt"
}

sampling() {
    try foresee-v8 user foresee-v8
    STOPS=300 record uneven user "/bin/habits uneven"
    STOPS=600 record syscalls user "--sampler software /bin/habits syscalls"
    for habit in threads openmp children exec; do
        STOPS=20 record $habit user "--sampler software /bin/habits $habit"
    done
    # Emulated bursts are slow, so the other sampler makes far more of the stops that matter here.
    for habit in signals blocking transfers job-control; do
        record $habit user "--sampler software /bin/habits $habit 1000"
        record $habit-ip user "--sampler ip /bin/habits $habit 2000"
    done
    STOPS=20 record ip-ptrace user "--sampler ip /bin/habits children"
    record ip-perf root "--sampler ip --production /bin/habits children 500"

    su user -c 'exec habits service' >service.out &
    until [ -s service.out ]; do sleep 0.1; done
    record service user "--sampler software --pid $! --duration 8"
    for _ in 1 2 3 4 5; do
        timeout -s KILL 1 tunan-sample --output x --sampler software --pid $! --duration 60
    done
    touch stop
    wait $!
    try survivor user "cat service.out"
}

system_calls() {
    try calls-alone user "calls 1"
    record calls-software user "--sampler software /bin/calls 1000"
    record calls-ptrace user "--sampler ip /bin/calls 1500"
    record calls-perf root "--sampler ip --production /bin/calls 100"
}

extensions() {
    try foresee-v8.4 user foresee-v8.4
    try noise user "foresee-v8.4 noise"
    for length in 16 32 64; do
        echo $length >/proc/sys/abi/sve_default_vector_length
        try foresee-sve-$length user foresee-sve
    done
}

"${part:?}"
poweroff -f
