#include "probe/cachemap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/terminal.h"
#include "record/logs/writes.h"
#include "record/run_folder.h"

#define DEFAULT_DRIVE "sim:ST8000AS0002"

struct flags {
	bool rows;
};

static const struct option options[] = {
    {"rows", OPTION_FLAG, offsetof(struct flags, rows),
     "print `index offset cumulative_bytes bytes_per_second` for each chunk, for gnuplot"},
    {0},
};

static void print_header(struct node result, uint32_t block_bytes)
{
	uint64_t capacity = node_uint(result, "observations.capacity_bytes", 0);
	uint64_t chunk_bytes = node_uint(result, "settings.chunk_bytes", 1);

	if (node_bool(result, "simulated", false))
		puts("# SIMULATED drive: these are not a real drive's timings");
	printf("# device size in bytes: %" PRIu64 "\n", capacity);
	printf("# number of %" PRIu64 " byte sized chunks: %" PRIu64 "\n", chunk_bytes,
	       capacity / MAX(chunk_bytes, 1));
	printf("# logical block size: %" PRIu32 "\n", block_bytes);
	printf("# sync: %s\n", node_text(result, "settings.sync", ""));
	puts("# index offset cumulative_bytes bytes_per_second");
}

static int print_chunks(const struct trace *trace, int phase, const struct chunk_series *series,
                        struct error *err)
{
	uint64_t *lbas = calloc(series->count + 1, sizeof *lbas), total_bytes = 0;

	if (!lbas)
		return error_no_memory(err);
	for (size_t i = 0; i < series->count; i++)
		lbas[i] = UINT64_MAX;
	for (size_t i = 0; i < trace->n_samples; i++) {
		const struct sample *sample = &trace->samples[i];

		if ((int)sample->phase == phase && sample_is_write(sample) && sample->chunk < series->count)
			lbas[sample->chunk] = MIN(lbas[sample->chunk], (uint64_t)sample->lba);
	}
	for (size_t i = 0; i < series->count; i++) {
		struct chunk_time chunk = series->chunks[i];

		total_bytes += whole_bytes(chunk.bytes);
		if (chunk_is_timed(chunk) && chunk.seconds > 0)
			printf("%zu %" PRIu64 " %" PRIu64 " %.1f\n", i, lbas[i] * trace->block_bytes,
			       total_bytes, (double)chunk.bytes / chunk.seconds);
		else
			printf("# %zu was not timed\n", i);
	}
	free(lbas);
	return 0;
}

static int print_rows(struct node result, struct error *err)
{
	struct record record;
	struct chunk_series series = {0};
	int rc = record_init(&record, err)
	             ? -1
	             : run_folder_read(node_text(result, "run", ""), &record, err);
	int phase = trace_find_phase(&record.trace, PHASE_FILL);

	if (!rc)
		rc = series_build(&record.trace, phase, &series, err);
	if (!rc) {
		print_header(result, record.trace.block_bytes);
		rc = print_chunks(&record.trace, phase, &series, err);
	}
	series_cleanup(&series);
	record_cleanup(&record);
	return rc;
}

static int run(struct invocation *invocation, struct node result, struct error *err)
{
	const struct cachemap_settings *settings = invocation->probe_settings;
	const struct flags *flags = invocation->settings;
	struct error later;

	if (flags->rows && (invocation->json || settings->sweep))
		return error_set(err, ERROR_USAGE, "--rows does not go with %s",
		                 invocation->json ? "--json" : "--sweep");
	if (!invocation->n_operands && invocation->consent.serial)
		return error_set(err, ERROR_USAGE, "--destroy needs a drive; `sgsmr scan` lists them");
	if (!invocation->n_operands)
		cli_say(invocation, "No drive was named, so this runs on " DEFAULT_DRIVE ". To map a real "
		                    "one, erasing it: sgsmr cachemap /dev/sdX --destroy SERIAL");
	int rc = cli_measure_drive(
	    invocation, invocation->n_operands ? invocation->operands[0] : DEFAULT_DRIVE, result, err);
	if (!flags->rows || !node_has(result, "run"))
		return rc;
	invocation->printed = true;
	terminal_clear_progress();
	if (print_rows(result, rc ? &later : err))
		return -1;
	cli_say(invocation, "%s Saved in %s", node_text(result, "summary", ""),
	        node_text(result, "run", ""));
	return rc;
}

const struct cli_command cachemap_command = {
    .name = "cachemap",
    .operands = "[DRIVE]",
    .max_operands = 1,
    .summary = "the persistent cache: size, limits, stalls, rates (erases the drive)",
    .description = "Writes chunks at random positions until the drive's persistent cache is full, "
                   "and reports how much it took, the rates before and after, and the stalls. It "
                   "erases a real drive. With no drive it runs on a simulated one.",
    .example = "sgsmr cachemap --chunk 32M\nsgsmr cachemap /dev/sdb --destroy Z840ABCD --chunk 1M",
    .takes = TAKES_MEASURING,
    .options = options,
    .settings_size = sizeof(struct flags),
    .probe = &cachemap_probe,
    .run = run,
};
