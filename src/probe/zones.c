/* Samples sequential bandwidth across the surface, then measures its dips again. */
#include <math.h>

#include "analysis/zones/curve.h"
#include "base/rng.h"
#include "base/units.h"
#include "drive/io.h"
#include "probe/probe.h"
#include "probe/stream.h"

/* Left to itself, a run takes this many samples and ends each after so many seconds or bytes. */
#define OWN_SAMPLES 160
#define OWN_SAMPLE_SECONDS 0.5
#define OWN_SAMPLE_BYTES (256 * MIB)
/* Writes take longer to get past the caches of a shingled drive. */
#define OWN_WRITE_SAMPLES 48
#define OWN_WRITE_SAMPLE_SECONDS 4
#define OWN_SHORTEST_SAMPLE_BYTES (8 * MIB)
#define OWN_BLOCK_BYTES MIB
#define OWN_SAMPLING_SECONDS 120
#define OWN_TOTAL_SECONDS 160
#define RECHECK_ROUNDS 3
/* In a longer sample, a background task of the drive is no dip. */
#define RECHECK_LENGTHENING 3
/* A longer run stores each sample's rate in place of its commands. */
#define MOST_RECORDED_COMMANDS 1000000
#define TYPICAL_RATE 150e6
#define SAMPLING_SHARE 0.97

struct zones_settings {
	uint64_t zone_size_bytes, zone_skip_bytes, block_bytes, depth, offset_bytes, span_bytes;
	bool write;
};

#define FIELD(name) offsetof(struct zones_settings, name)

static const struct option options[] = {
    {"zone-size", OPTION_SIZE, FIELD(zone_size_bytes),
     "bytes in each sample (default: half a second's worth, at 160 places)", .min = 1},
    {"zone-skip", OPTION_SIZE, FIELD(zone_skip_bytes),
     "bytes left out after each sample, as fio's zoneskip (needs --zone-size)"},
    {"block", OPTION_SIZE, FIELD(block_bytes), "bytes in each transfer (default 1M or less)",
     .min = 1, .max = 64 * MIB},
    {"depth", OPTION_COUNT, FIELD(depth), "transfers in flight (default 4)", .min = 1, .max = 32},
    {"offset", OPTION_SIZE, FIELD(offset_bytes), "where the range starts (default 0)"},
    {"span", OPTION_SIZE, FIELD(span_bytes), "length of the range (default: to the end)", .min = 1},
    {"write", OPTION_FLAG, FIELD(write), "measure writes; this destroys data"},
    {0},
};

/* Where the samples lie, in bytes from the start of the range. */
struct layout {
	uint64_t n_samples, sample_bytes, stride_bytes; /* no stride: spread from end to end */
	bool own;
};

static struct layout lay_out(const struct zones_settings *settings)
{
	uint64_t span = settings->span_bytes, block = settings->block_bytes;

	if (settings->zone_size_bytes) {
		uint64_t stride = settings->zone_size_bytes + settings->zone_skip_bytes;
		return (struct layout){(span - settings->zone_size_bytes) / stride + 1,
		                       settings->zone_size_bytes, stride};
	}
	uint64_t shortest = MAX(OWN_SHORTEST_SAMPLE_BYTES, block);
	uint64_t fewest = MIN(span / block, ZONE_FEWEST_POINTS);
	uint64_t count =
	    CLAMP(span / shortest, fewest, settings->write ? OWN_WRITE_SAMPLES : OWN_SAMPLES);
	return (struct layout){count, MIN(span / count, OWN_SAMPLE_BYTES) / block * block, 0, true};
}

static uint64_t sample_offset(const struct zones_settings *settings, const struct layout *layout,
                              uint64_t index)
{
	uint64_t n_slots = (settings->span_bytes - layout->sample_bytes) / settings->block_bytes;

	if (!layout->own)
		return settings->offset_bytes + index * layout->stride_bytes;
	return settings->offset_bytes +
	       n_slots * index / MAX(layout->n_samples - 1, 1) * settings->block_bytes;
}

static double own_sample_seconds(const struct zones_settings *settings)
{
	return settings->write ? OWN_WRITE_SAMPLE_SECONDS : OWN_SAMPLE_SECONDS;
}

static int plan_zones(void *context, const struct drive *drive, bool consented,
                      struct probe_plan *plan, struct error *err)
{
	struct zones_settings *settings = context;
	uint32_t drive_block = drive_identity(drive)->block_bytes;

	(void)consented;
	if (settings->zone_skip_bytes && !settings->zone_size_bytes)
		return error_set(err, ERROR_USAGE, "--zone-skip needs --zone-size");
	if (probe_check_range(drive, settings->zone_size_bytes ? "--zone-size" : "--block",
	                      settings->zone_size_bytes ? settings->zone_size_bytes : drive_block,
	                      settings->offset_bytes, &settings->span_bytes, err))
		return -1;
	if (!settings->block_bytes) {
		uint64_t room =
		    settings->zone_size_bytes ? settings->zone_size_bytes : settings->span_bytes;
		uint64_t blocks = MIN(room, OWN_BLOCK_BYTES) / drive_block;
		settings->block_bytes = CLAMP(blocks, 1, drive_io_max_blocks(drive)) * drive_block;
	}
	if (probe_check_range(drive, "--block", settings->block_bytes, settings->offset_bytes,
	                      &settings->span_bytes, err))
		return -1;
	if (settings->zone_skip_bytes % drive_block)
		return error_set(err, ERROR_USAGE, "--zone-skip must be a multiple of the %u-byte block",
		                 drive_block);

	struct layout layout = lay_out(settings);
	if (layout.n_samples > ZONE_MOST_POINTS)
		return error_set(err, ERROR_USAGE,
		                 "that makes %s samples, above the limit of %s: raise --zone-skip",
		                 count_text(layout.n_samples).s, count_text(ZONE_MOST_POINTS).s);
	plan->writes = plan->needs_random_writes = settings->write;
	plan->offset_bytes = settings->offset_bytes;
	plan->span_bytes = settings->span_bytes;
	plan->most_bytes = layout.n_samples * layout.sample_bytes * (1 + RECHECK_ROUNDS);
	double sample_seconds = (double)layout.sample_bytes / TYPICAL_RATE;
	plan->expected_seconds =
	    (double)layout.n_samples *
	    (layout.own ? MIN(sample_seconds, own_sample_seconds(settings)) : sample_seconds);
	return 0;
}

struct zones_run {
	struct session *session;
	const struct zones_settings *settings;
	struct layout layout;
	double sample_seconds; /* 0 for no limit */
};

static bool out_of_time(const struct zones_run *run, double seconds)
{
	return run->layout.own && seconds_from_ns(session_now_ns(run->session)) > seconds;
}

static int take_sample(const struct zones_run *run, uint64_t offset_bytes, struct error *err)
{
	const struct zones_settings *settings = run->settings;
	const struct layout *layout = &run->layout;
	uint32_t drive_block = drive_identity(session_drive(run->session))->block_bytes;
	uint64_t n_commands = layout->n_samples * layout->sample_bytes / settings->block_bytes;
	struct stream_timing timing;
	struct stream stream = {
	    .lba = offset_bytes / drive_block,
	    .n_blocks = layout->sample_bytes / drive_block,
	    .chunk_blocks = settings->block_bytes / drive_block,
	    .depth = (unsigned)settings->depth,
	    .most_seconds = run->sample_seconds,
	    .write = settings->write,
	    .unrecorded = n_commands > MOST_RECORDED_COMMANDS,
	};

	if (stream_measure(run->session, &stream, &timing, err))
		return -1;
	if (!stream.unrecorded)
		return 0;
	struct node row =
	    node_object(node_array(session_observations(run->session), "zone_points"), NULL);
	node_set_uint(row, "offset", offset_bytes);
	node_set_real(row, "rate", timing.rate);
	node_set_real(row, "approach_seconds", timing.approach_seconds);
	return session_checkpoint_due(run->session) ? session_checkpoint(run->session, err) : 0;
}

/*
 * The two ends, then the rest at random: a run that is cut short still spans the drive, and a
 * passing disturbance does not look like a slow region.
 */
static uint64_t scattered(uint64_t turn, uint64_t count, uint64_t seed)
{
	if (turn < 2)
		return turn ? count - 1 : 0;
	return 1 + rng_permuted(turn - 2, count - 2, seed);
}

static int recheck_dips(const struct zones_run *run, struct error *err)
{
	struct evidence evidence = session_evidence(run->session);
	struct zone_curve curve;
	int rc = zone_curve_fit(&evidence, &curve, err);

	for (size_t i = 0; !rc && i < curve.points.count && !out_of_time(run, OWN_TOTAL_SECONDS); i++) {
		if (!curve.points.at[i].dip || curve.off_platter)
			continue;
		session_progress(run->session, "measuring dips again", SAMPLING_SHARE);
		rc = take_sample(run, (uint64_t)curve.points.at[i].offset, err);
	}
	zone_curve_cleanup(&curve);
	return rc;
}

static int run_zones(struct session *session, const void *context, struct error *err)
{
	const struct zones_settings *settings = context;
	struct zones_run run = {session, settings, lay_out(settings)};
	uint64_t count = run.layout.n_samples;

	run.sample_seconds = run.layout.own ? own_sample_seconds(settings) : 0;
	observe_medium(session);
	if (session_checkpoint(session, err))
		return -1;
	for (uint64_t turn = 0; turn < count && !out_of_time(&run, OWN_SAMPLING_SECONDS); turn++) {
		uint64_t index = run.layout.own ? scattered(turn, count, session_seed(session)) : turn;
		session_progress(session, settings->write ? "writing" : "reading",
		                 SAMPLING_SHARE * (double)turn / (double)count);
		if (take_sample(&run, sample_offset(settings, &run.layout, index), err))
			return -1;
	}
	run.sample_seconds *= settings->write ? 1 : RECHECK_LENGTHENING;
	for (int round = 0; round < RECHECK_ROUNDS; round++)
		if (recheck_dips(&run, err))
			return -1;
	return 0;
}

const struct probe zones_probe = {
    .name = "zones",
    .options = options,
    .settings_size = sizeof(struct zones_settings),
    .defaults = &(const struct zones_settings){.depth = 4},
    .plan = plan_zones,
    .run = run_zones,
};
