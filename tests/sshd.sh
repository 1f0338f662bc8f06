# shellcheck shell=bash
# shellcheck disable=SC2154 # $scratch is testlib.sh's
# Gives a test a real sshd. ssh starts it as its ProxyCommand, so it listens on no port and needs
# no root. Like many a cluster's, each login prints on both streams. Source this after testlib.sh, and call these within a test:
#
#     sshd_create NAME [VAR=VALUE...]     a server, with these variables in its sessions
#     sshd_add_host NAME [VAR=VALUE...]   the same, and `tunan host add NAME` for it
#     sshd_home NAME                      its HOME, where its sessions begin; there is no tunan on its PATH
#     sshd_config                         the client's configuration: ssh -F "$(sshd_config)" NAME
#     sshd_logins NAME                    how many connections it has accepted

sshd_home() {
    echo "$scratch/sshd/$1/home"
}

sshd_config() {
    echo "$scratch/sshd/config"
}

sshd_logins() {
    grep -c '^Accepted publickey' "$scratch/sshd/$1/log"
}

sshd_close_connections() {
    local socket
    for socket in "$XDG_RUNTIME_DIR"/tunan/*; do
        [[ -S $socket ]] && ssh -F none -S "$socket" -O exit unused 2>/dev/null
    done
    rm -rf "$XDG_RUNTIME_DIR"
}

sshd_prepare() {
    mkdir -p "$scratch/sshd"
    ssh-keygen -q -t ed25519 -N '' -f "$scratch/sshd/client"
    ssh-keygen -q -t ed25519 -N '' -f "$scratch/sshd/server"
    # A name with no server of its own must fail here, and never be looked up.
    printf 'Include %s/sshd/*/client_config\nHost *\nProxyCommand false\n' "$scratch" >"$(sshd_config)"
    # Shared connections live here, and a socket's path must be short.
    XDG_RUNTIME_DIR=$(mktemp -d /tmp/ssh.XXXXXX)
    export XDG_RUNTIME_DIR
    at_exit sshd_close_connections
    # Root's sshd wants its privilege-separation folder, which only a boot would have made.
    ((EUID != 0)) || mkdir -p /run/sshd
}

sshd_create() {
    local name=$1 folder=$scratch/sshd/$1 sshd variables
    sshd=$(PATH=$PATH:/usr/sbin command -v sshd) || sshd=sshd
    need ssh ssh-keygen "$sshd"
    [[ -d $scratch/sshd ]] || sshd_prepare
    mkdir -p "$folder/home"
    variables=$(printf ' "%s"' "HOME=$folder/home" "${@:2}")
    echo "$name $(<"$scratch/sshd/server.pub")" >"$folder/known_hosts"

    cat >"$folder/sshd_config" <<EOF
HostKey $scratch/sshd/server
AuthorizedKeysFile $scratch/sshd/client.pub
PasswordAuthentication no
StrictModes no
UsePAM no
PidFile none
PermitUserRC no
SetEnv$variables
ForceCommand printf 'Welcome to $name\n/last login %s' \$\$; echo "Quota: \$\$ MB" >&2; cd && exec "\${LOGIN_SHELL:-sh}" -c "\$SSH_ORIGINAL_COMMAND"
EOF
    cat >"$folder/client_config" <<EOF
Host $name
ProxyCommand $sshd -i -f $folder/sshd_config -E $folder/log
IdentityFile $scratch/sshd/client
IdentitiesOnly yes
UserKnownHostsFile $folder/known_hosts
KexAlgorithms curve25519-sha256
BatchMode yes
EOF
    chmod go-w "$folder/client_config"
}

sshd_add_host() {
    sshd_create "$@"
    tunan host add "$1" "$1" --ssh-config "$(sshd_config)" >&2
}
