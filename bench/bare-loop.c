/*
 * The floor of host overhead: random READ(16) of one block by ioctl(SG_IO), one at a time, with
 * one clock reading each. Prints commands a second and the median microseconds of a turn.
 */
#include <err.h>
#include <fcntl.h>
#include <scsi/sg.h>
#include <scsi/sg_unaligned.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>

#include "base/rng.h"
#include "base/stats.h"
#include "base/units.h"
#include "proto/cdb.h"

#define LARGEST_BLOCK_BYTES 4096
#define MOST_KEPT_LATENCIES 65536

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static void data_in(int fd, struct cdb *cdb, void *data, uint32_t bytes)
{
	uint8_t sense[32];
	sg_io_hdr_t header = {
	    .interface_id = 'S',
	    .dxfer_direction = SG_DXFER_FROM_DEV,
	    .cmdp = cdb->bytes,
	    .cmd_len = cdb->length,
	    .dxferp = data,
	    .dxfer_len = bytes,
	    .sbp = sense,
	    .mx_sb_len = sizeof sense,
	    .timeout = 30000,
	};

	if (ioctl(fd, SG_IO, &header) < 0)
		err(1, "SG_IO");
	if ((header.info & SG_INFO_OK_MASK) != SG_INFO_OK)
		errx(1, "opcode %#x failed with status %#x", cdb->bytes[0], header.status);
}

int main(int argc, char **argv)
{
	static _Alignas(LARGEST_BLOCK_BYTES) uint8_t data[LARGEST_BLOCK_BYTES];
	static uint64_t latencies_ns[MOST_KEPT_LATENCIES];
	static double latencies_us[MOST_KEPT_LATENCIES];
	struct cdb cdb = cdb_read_capacity16();
	struct error problem;
	double seconds;

	if (argc != 3 || parse_duration(argv[2], &seconds, &problem))
		errx(2, "usage: bare-loop DEVICE DURATION");
	int fd = open(argv[1], O_RDONLY);
	if (fd < 0)
		err(1, "%s", argv[1]);
	data_in(fd, &cdb, data, 32);
	uint64_t n_blocks = sg_get_unaligned_be64(data) + 1;
	uint32_t block_bytes = sg_get_unaligned_be32(data + 8);
	if (block_bytes > sizeof data)
		errx(1, "blocks of %u bytes are too large", block_bytes);

	struct rng rng = {1};
	uint64_t start_ns = now_ns(), end_ns = start_ns + ns_from_seconds(seconds), last_ns = start_ns;
	size_t count = 0;
	cdb = cdb_read16(0, 1);
	do {
		sg_put_unaligned_be64(rng_next(&rng) % n_blocks, cdb.bytes + 2);
		data_in(fd, &cdb, data, block_bytes);
		uint64_t done_ns = now_ns();
		latencies_ns[count++ % MOST_KEPT_LATENCIES] = done_ns - last_ns;
		last_ns = done_ns;
	} while (last_ns < end_ns);

	size_t n_kept = MIN(count, MOST_KEPT_LATENCIES);
	for (size_t i = 0; i < n_kept; i++)
		latencies_us[i] = (double)latencies_ns[i] / NS_PER_US;
	printf("{\"iops\": %.1f, \"p50_us\": %.2f, \"commands\": %zu}\n",
	       (double)count / seconds_from_ns(last_ns - start_ns), stats_median(latencies_us, n_kept),
	       count);
	return 0;
}
