#!/usr/bin/env bash
# Tests forks, signals and the manual's daemon. `make test-c` runs it from the top of the tree, as
#     process.sh FOLDER LINK-FLAGS...
# with a compiler and its options in CC, and any emulator in RUN.
set -euo pipefail
tests=$(dirname "$0")
out=$1
shift
mkdir -p "$out"

fail() { echo "$0: $*" >&2; exit 1; }
# SIGKILL, since the programs block the gentler signals.
limited() { timeout -s KILL 60 "$@"; }

sed -nE 's/^(int|ptrdiff_t) (marginrx_\w+)\(.*/CALL(\1, \2)/p' "$tests/../include/marginrx.h" >"$out/calls.h"
unlisted=$(grep -oP '^\w.*\b\Kmarginrx_\w+(?=\()' "$tests/../include/marginrx.h" | grep -vwFf <(grep -o 'marginrx_\w*' "$out/calls.h"))
[ "$unlisted" = $'marginrx_strerror\nmarginrx_version' ] || fail "fork.c must test by name each of: $unlisted"
$CC -std=c99 -pthread -I"$out" -o "$out/fork" "$tests/fork.c" "$@"
limited $RUN "$out/fork"

$CC -std=c99 -pthread -o "$out/signals" "$tests/signals.c" "$@"
limited $RUN "$out/signals"
status=0
{ limited $RUN "$out/signals" die || status=$?; } 2>/dev/null
[ $status = $((128 + 15)) ] || fail "SIGTERM's default action gave status $status"

sed -n '/^\/\* daemon\.c /,/^```/p' docs/embedding.md | sed '$d' >"$out/daemon.c"
$CC -o "$out/daemon" "$out/daemon.c" "$@"
daemon=$out/daemon
if [ -n "$RUN" ]; then # the kernel cannot exec a foreign program, so its argv[0] names a script
	daemon=$out/emulated-daemon
	printf '#!/bin/sh\nQEMU_ARGV0=$0 exec %s %s\n' "$RUN" "$out/daemon" >"$daemon"
	chmod +x "$daemon"
fi

# Its output is a pipe that ends when it does. The first process prints the id of the second.
exec 3< <(limited "$daemon" 2>&1)
pid= ready=
trap '[ -z "$pid" ] || kill -KILL "$pid"' EXIT
until [ -n "$pid" ] && [ -n "$ready" ]; do
	read -r -t 60 -u 3 line || { [ $? -gt 128 ] || pid=; fail "the daemon did not start"; }
	if [[ $line =~ ^[0-9]+$ ]]; then pid=$line; elif [ "$line" = ready ]; then ready=1; else echo "$line" >&2; fi
done
read -r _ _ _ _ _ session _ <"/proc/$pid/stat"
[ "$session" = "$pid" ] || fail "the daemon has no session of its own"
kill -TERM "$pid"
last=$(limited cat <&3) || fail "the daemon did not stop"
pid=
[ "$last" = stopped ] || fail "the daemon ended with \"$last\""
echo "the daemon detached, and stopped cleanly"
