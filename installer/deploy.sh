#!/bin/sh
# Checks or installs a toolchain on a host that may have no tunan.
#
#   deploy.sh check|move|place ROOT WORK [SMOKE-TEST...]
#
# check verifies and tests the tree at ROOT. move and place first read a tree from standard input,
# as a gzipped tar: move tests it before it goes to ROOT, and place, for a tree that runs only
# there, after. WORK is a new folder, SHELF/.incoming/NAME.
#
# Exit status: 3 if the tree is damaged, 4 if it fails its smoke test, 1 for any other failure.
set -u
mode=$1 root=$2 work=$3
shift 3
tree=$work/tree receipt=.tunan/receipt.ini tab=$(printf '\t')

clean_up() {
    if [ -e "$work/placed" ] && [ ! -e "$root/$receipt" ]; then
        rm -rf "$root"
        [ ! -e "$work/previous" ] || mv "$work/previous" "$root"
    fi
    rm -rf "$work"
    rmdir "${root%/*}" "${work%/*}" 2>/dev/null
}

# Checks links and modes itself, and prints a line for sha256sum for each file.
list_sums() {
    awk '{ path = $0; sub(/^[^\t]*\t[^\t]*\t[^\t]*\t/, "", path); last[path] = $0 }
        END { for (path in last) print last[path] }' .tunan/manifest |
        while IFS=$tab read -r kind _ detail path; do
            case $kind$detail$path in
            [fx]*\\*) printf '\\%s  ./%s\n' "$detail" "$path" ;;
            [fx]*)
                [ "$kind" = f ] || [ -x "$path" ] || detail=not-executable
                printf '%s  ./%s\n' "$detail" "$path"
                ;;
            l*\\*) ;;
            l*) [ "$(readlink "./$path")" = "$detail" ] || echo "changed link $path" ;;
            esac
        done
}

verify() {
    (cd "$1" && list_sums | sha256sum --check --quiet --strict >&2) && return
    echo "the tree does not match its manifest" >&2
    exit 3
}

smoke_test() {
    [ $# -eq 0 ] || "$@" >&2 </dev/null || exit 4
}

# Hosts that share a file system may race to this point, with the same tree.
move_in() {
    sync -f "$tree" || exit 1
    mkdir -p "${root%/*}" || exit 1
    [ -z "$had_tree" ] || mv "$root" "$work/previous" || exit 1
    mv -T "$tree" "$root" || [ -e "$root/.tunan/manifest" ] || exit 1
}

for tool in tar gzip awk sha256sum; do
    command -v $tool >/dev/null || { echo "it has no $tool; install that there" >&2 && exit 1; }
done

store=${work%/*/.incoming/*}
mkdir -p "$store" || exit 1
umask "$(printf %o $((~0$(stat -L -c %a "$store") & 077 | 02)))"
find "${work%/*}" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -rf {} + 2>/dev/null
trap clean_up EXIT
trap 'exit 1' HUP INT PIPE TERM
# Another deployment removes the parent when it is the last to leave.
mkdir -p "$tree" 2>/dev/null || mkdir -p "$tree" || exit 1

if [ "$mode" = check ]; then
    verify "$root"
    smoke_test "$@"
    exit
fi

had_tree=
[ ! -e "$root" ] || had_tree=yes
tar -xzf - -C "$tree" --no-same-owner --no-same-permissions --warning=no-timestamp || exit 1
verify "$tree"
if [ "$mode" = move ]; then
    smoke_test "$@"
    move_in
else
    mv "$tree/$receipt" "$work/receipt.ini" && move_in && : >"$work/placed" || exit 1
    smoke_test "$@"
    mv "$work/receipt.ini" "$root/$receipt" || exit 1
fi
sync -f "$root"
