#!/bin/bash
# Times `sgsmr identify` against `smartctl -i` on the same disks of one QEMU guest, in turns, and
# compares the medians. Usage: bench/identify-speed.sh [BUILD FOLDER].
# Exits with 1 if sgsmr is the slower on any disk.
set -euo pipefail
root=$(dirname "$0")/..

# shellcheck disable=SC2016 # the guest expands these
script='
rounds=21
# The one nanosecond clock that the shell can read without starting a program.
clock() { { read -r _; read -r _; read -r _ _ now _; } </proc/timer_list; }
timed() {
	file=$1
	shift
	clock
	start=$now
	"$@" >/dev/null || exit 2
	clock
	echo $(((now - start) / 1000)) >>"$file"
}
median() { sort -n "$1" | sed -n "$((rounds / 2 + 1))p"; }
debug_disk dev_size_mb=64
for disk in "ata $ATA_SG" "scsi $SCSI_SG" "scsi_debug $DEBUG_SG"; do
	rm -f ours theirs
	for _ in $(seq $rounds); do
		timed ours sgsmr identify "${disk#* }"
		timed theirs smartctl -i "${disk#* }"
	done
	echo "${disk% *} $(median ours) $(median theirs)"
done'

"$root/tests/guest/run" --bin "${1:-$root/build}/sgsmr" --bin smartctl "$script" | awk '
	{ printf "%-10s sgsmr %.0f ms, smartctl %.0f ms, ratio %.2f\n", $1, $2 / 1000, $3 / 1000, $2 / $3 }
	$2 > $3 { slower = 1 }
	END { exit slower }'
