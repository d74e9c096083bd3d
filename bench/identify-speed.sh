#!/bin/bash
# Times `sgsmr identify` against `smartctl -i` on the same disks of one QEMU guest, in turns.
# Usage: bench/identify-speed.sh [BUILD FOLDER]. Exits with 1 if sgsmr is the slower on any disk.
set -euo pipefail
root=$(dirname "$0")/..

# shellcheck disable=SC2016 # the guest expands these
script='
ticks() { read -r now _ </proc/uptime; echo $((${now%.*} * 100 + 1${now#*.} - 100)); }
batch() {
	start=$(ticks)
	for _ in 1 2 3 4; do "$@" >/dev/null || exit 2; done
	echo $(($(ticks) - start))
}
debug_disk dev_size_mb=64
for round in 1 2 3 4 5; do
	for disk in "ata $ATA_SG" "scsi $SCSI_SG" "scsi_debug $DEBUG_SG"; do
		ours=$(batch sgsmr identify "${disk#* }") && theirs=$(batch smartctl -i "${disk#* }") || exit 2
		echo "${disk% *} $ours $theirs"
	done
done'

"$root/tests/guest/run" --bin "${1:-$root/build}/sgsmr" --bin smartctl "$script" | awk '
	{ ours[$1] += $2; theirs[$1] += $3 }
	END {
		for (disk in ours) {
			printf "%-10s sgsmr takes %.2f of the time of smartctl\n", disk, ours[disk] / theirs[disk]
			slower += ours[disk] > theirs[disk]
		}
		exit slower > 0
	}'
