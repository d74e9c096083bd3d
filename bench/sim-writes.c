/*
 * Random writes to a simulated drive, one chunk at a time, as fio's randwrite makes them: no
 * repeats until the span is covered. Prints each chunk's latency in microseconds, and on standard
 * error what the simulation cost.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "base/option.h"
#include "base/rng.h"
#include "base/units.h"
#include "sim/sim.h"
#include "sim/truth.h"

#define TIMEOUT_MS 600000

struct job {
	uint64_t chunk_bytes, span_bytes;
	double seconds;
	bool flush;
};

static const struct option options[] = {
    {"chunk", OPTION_SIZE, offsetof(struct job, chunk_bytes), "", 4 * KIB},
    {"span", OPTION_SIZE, offsetof(struct job, span_bytes), "", MIB},
    {"time", OPTION_DURATION, offsetof(struct job, seconds), ""},
    {"flush", OPTION_FLAG, offsetof(struct job, flush), ""},
    {0},
};

static bool run(struct transport *drive, struct command command)
{
	command.timeout_ms = TIMEOUT_MS;
	drive->ops->submit(drive, &command);
	return reply_outcome(&drive->ops->reap(drive)->reply) == OUTCOME_GOOD;
}

static bool write_chunk(struct transport *drive, const struct job *job, uint64_t offset,
                        uint32_t block_bytes)
{
	for (uint64_t end = offset + job->chunk_bytes; offset < end;) {
		uint32_t bytes = (uint32_t)MIN(end - offset, drive->max_transfer_bytes);
		uint64_t lba = offset / block_bytes;
		if (!run(drive, (struct command){cdb_write16(lba, bytes / block_bytes, false),
		                                 DATA_OUT,
		                                 bytes,
		                                 NULL,
		                                 {PAYLOAD_STAMPED, 1, lba, block_bytes}}))
			return false;
		offset += bytes;
	}
	return !job->flush || run(drive, (struct command){cdb_synchronize_cache16()});
}

static int write_randomly(struct transport *drive, const struct job *job, struct error *err)
{
	struct sim_truth truth = sim_truth(drive);
	uint64_t n_places = MIN(job->span_bytes, truth.n_blocks * truth.block_bytes) / job->chunk_bytes;
	uint64_t now_ns = drive->ops->now_ns(drive), end_ns = now_ns + ns_from_seconds(job->seconds);

	if (!n_places)
		return error_set(err, ERROR_USAGE, "the chunk is larger than the span");
	for (uint64_t i = 0; now_ns < end_ns; i++) {
		uint64_t place = rng_permuted(i, n_places, i / n_places), before_ns = now_ns;
		if (!write_chunk(drive, job, place * job->chunk_bytes, truth.block_bytes))
			return error_set(err, ERROR_SYSTEM, "a write failed");
		now_ns = drive->ops->now_ns(drive);
		printf("%llu\n", (unsigned long long)((now_ns - before_ns) / NS_PER_US));
	}
	return 0;
}

static int bench(int argc, char **argv, struct error *err)
{
	struct job job = {4 * KIB, UINT64_MAX, 60};
	struct transport *drive;
	struct rusage usage;

	if (argc < 2 || argc % 2)
		return error_set(err, ERROR_USAGE,
		                 "usage: sim-writes MODEL[,KEY=VALUE...] [chunk SIZE] [span SIZE] "
		                 "[time TIME] [flush yes]");
	for (int i = 2; i < argc; i += 2)
		if (option_set(options, &job, argv[i], argv[i + 1], err))
			return -1;
	if (sim_open(argv[1], &drive, err))
		return -1;
	int rc = write_randomly(drive, &job, err);
	double cpu_seconds = (double)clock() / CLOCKS_PER_SEC;
	uint64_t n_commands = sim_truth(drive).n_commands;
	getrusage(RUSAGE_SELF, &usage);
	fprintf(stderr, "%s commands, %.2f us each, %s of memory\n", count_text(n_commands).s,
	        cpu_seconds * 1e6 / (double)n_commands, size_text((double)usage.ru_maxrss * KIB).s);
	drive->ops->close(drive);
	return rc;
}

int main(int argc, char **argv)
{
	struct error err = {0};

	if (bench(argc, argv, &err))
		fprintf(stderr, "%s\n", err.text);
	return (int)err.kind;
}
