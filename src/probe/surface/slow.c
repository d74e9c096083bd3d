#include <math.h>

#include "analysis/platter.h"
#include "analysis/zones/points.h"
#include "base/stats.h"
#include "probe/baseline.h"
#include "probe/stream.h"
#include "probe/surface/scan.h"

#define CALIBRATION_BYTES (8 * MIB)
#define CALIBRATION_CHUNKS 16
/* On a small drive, a sample takes no more than one part in this many. */
#define CALIBRATION_PARTS 1024
#define CALIBRATION_SECONDS 0.25
/* A drive that crawls must get to the pass, where the floor on speed stops it. */
#define LONGEST_CALIBRATION_NS (60 * NS_PER_S)
/* Slow is below this share of the rate nearby: the hub itself gives half of what the edge does. */
#define FLOOR_SHARE 0.4
/* Calibration points may lie in a slow region themselves; none counts for less than a hub would
 * give. */
#define EDGE_QUANTILE 0.85
#define HUB_SHARE 0.5
/* Taken where the calibration meets no platter: the hub of a slow drive. */
#define MODEST_RATE 75e6
/* More than a full seek and a lost turn. */
#define ALARM_SECONDS 0.06
#define JOIN_CHUNKS 16
/* A background scan meets one read in fifty, and a large drive has thousands of such suspects. */
#define RETRIES 4
/* More than any drive's volatile cache. */
#define EVICTING_BYTES (640 * MIB)
#define EVICTING_SECONDS 10
/* A suspect begins within a few commands of what made it slow. */
#define PINNING_CHUNKS (2 * BATCH_DEPTH)
#define CONFIRMATIONS 3
#define LONGEST_PINNING_NS (120 * NS_PER_S)

static uint64_t drive_blocks(const struct scan *scan)
{
	return drive_identity(session_drive(scan->session))->n_blocks;
}

int slow_calibrate(struct scan *scan, struct error *err)
{
	uint64_t n_blocks =
	    CLAMP(drive_blocks(scan) / CALIBRATION_PARTS, 1, CALIBRATION_BYTES / scan->block_bytes);
	struct stream stream = {
	    .n_blocks = n_blocks,
	    .chunk_blocks = CLAMP(n_blocks / CALIBRATION_CHUNKS, 1, scan->chunk_blocks),
	    .depth = 4,
	    .most_seconds = CALIBRATION_SECONDS,
	    .unrecorded = true,
	};
	double rates[CALIBRATION_POINTS], sorted[CALIBRATION_POINTS];
	uint64_t end_ns = session_now_ns(scan->session) + LONGEST_CALIBRATION_NS;

	for (size_t i = 0; i < CALIBRATION_POINTS; i++) {
		struct stream_timing timing;
		if (i && session_now_ns(scan->session) > end_ns) {
			rates[i] = sorted[i] = rates[i - 1];
			continue;
		}
		stream.lba = (drive_blocks(scan) - n_blocks) / (CALIBRATION_POINTS - 1) * i;
		if (stream_measure(scan->session, &stream, &timing, err))
			return -1;
		bool on_platter = timing.approach_seconds >= QUICKEST_ACCESS_SECONDS &&
		                  timing.rate < PLATTER_HIGHEST_RATE;
		double rate = fmax(timing.rate, 0);
		rates[i] = sorted[i] = on_platter ? rate : MIN(rate, MODEST_RATE);
	}
	double least = HUB_SHARE * stats_quantile(sorted, CALIBRATION_POINTS, EDGE_QUANTILE);
	for (size_t i = 0; i + 1 < CALIBRATION_POINTS; i++)
		scan->floor_rates[i] = FLOOR_SHARE * MAX(MIN(rates[i], rates[i + 1]), least);
	return 0;
}

/* A step that overtook a slow one is charged with the wait, so the cause may lie that far back. */
static uint64_t first_overtaken_lba(const struct scan *scan, const struct scan_step *step)
{
	const struct scan_step *first = step - MIN(step - scan->steps, BATCH_DEPTH - 1);

	while (first < step && first->chunk.done_ns <= step->chunk.done_ns)
		first++;
	return first->chunk.lba;
}

/* Whether this step is late, and the lag has grown beyond what a seek explains. */
static bool lag_add(struct lag *lag, const struct scan *scan, const struct scan_step *step)
{
	const struct chunk *chunk = &step->chunk;
	double floor_rate =
	    scan->floor_rates[chunk->lba * (CALIBRATION_POINTS - 1) / drive_blocks(scan)];
	double late_seconds = seconds_from_ns(step->service_ns) -
	                      (double)(chunk->n_blocks * scan->block_bytes) / floor_rate;

	if (chunk->status > SAMPLE_RECOVERED)
		return false;
	if (lag->seconds <= 0)
		lag->first_lba = first_overtaken_lba(scan, step);
	lag->seconds = CLAMP(lag->seconds + late_seconds, 0, ALARM_SECONDS);
	return late_seconds > 0 && lag->seconds >= ALARM_SECONDS;
}

int slow_watch(struct scan *scan, const struct scan_step *step, struct error *err)
{
	if (!lag_add(&scan->lag, scan, step))
		return 0;
	struct defect suspect = {DEFECT_SUSPECT, scan->lag.first_lba,
	                         step->chunk.lba + step->chunk.n_blocks - scan->lag.first_lba};
	scan->lag.first_lba = step->chunk.lba;
	return ledger_add_defect(&scan->ledger, suspect, JOIN_CHUNKS * scan->chunk_blocks, err);
}

int evict_cache(struct scan *scan, uint64_t lba, struct error *err)
{
	uint64_t total = drive_blocks(scan),
	         n_blocks = MIN(EVICTING_BYTES / scan->block_bytes, total / 4);
	struct stream_timing timing;
	struct stream stream = {
	    .lba = lba < total / 2 ? total / 4 * 3 : total / 8,
	    .n_blocks = MAX(n_blocks, 1),
	    .chunk_blocks = scan->chunk_blocks,
	    .depth = 4,
	    .most_seconds = EVICTING_SECONDS,
	    .unrecorded = true,
	};

	return stream_measure(scan->session, &stream, &timing, err);
}

/*
 * Reads the suspect until it is slow again, and drops the part before that: perhaps all of it.
 * It reads a little further, since a slow command can hold up those queued before it.
 */
static int retry(struct scan *scan, struct defect *suspect, struct error *err)
{
	uint64_t lba = suspect->lba, suspect_end = MIN(lba + suspect->n_blocks, drive_blocks(scan));
	uint64_t end_lba =
	    MIN(suspect_end + (BATCH_DEPTH - 1) * scan->chunk_blocks, drive_blocks(scan));
	struct lag lag = {0};

	while (lba < end_lba) {
		uint64_t slow_lba = end_lba, n_blocks = 0, service_ns = 0;
		if (batch_run(scan, IO_READ, lba, end_lba, err))
			return -1;
		for (const struct scan_step *step = scan->steps; step < scan->steps + scan->n_steps;
		     step++) {
			if (lag_add(&lag, scan, step) && slow_lba == end_lba) {
				slow_lba = lag.first_lba;
				suspect_end = MAX(suspect_end, lba + step->chunk.n_blocks);
			}
			if (slow_lba < end_lba && lba < suspect_end) {
				n_blocks += step->chunk.n_blocks;
				service_ns += step->service_ns;
			}
			lba += step->chunk.n_blocks;
		}
		if (slow_lba < end_lba) {
			*suspect = (struct defect){DEFECT_SUSPECT, slow_lba, suspect_end - slow_lba};
			suspect->rate = (double)(n_blocks * scan->block_bytes) / seconds_from_ns(service_ns);
			return 0;
		}
	}
	suspect->n_blocks = 0;
	scan->ledger.n_cleared++;
	return 0;
}

static int retry_all(struct scan *scan, bool last_round, struct error *err)
{
	struct ledger *ledger = &scan->ledger;

	/* The whole drive may have slowed since the last calibration, as when others share its link. */
	if (slow_calibrate(scan, err) ||
	    evict_cache(scan, ledger->defects[ledger->n_defects - 1].lba, err) ||
	    session_phase(scan->session, "retry", err))
		return -1;
	for (struct defect *defect = ledger->defects; defect < ledger->defects + ledger->n_defects;
	     defect++) {
		if (defect->kind != DEFECT_SUSPECT)
			continue;
		struct watch_point before = session_watch(scan->session);
		if (retry(scan, defect, err))
			return -1;
		if (last_round && defect->n_blocks)
			session_doubt_slowness(scan->session, before);
		if (last_round) {
			defect->kind = DEFECT_SLOW;
			defect->diffuse = true; /* until pin() shows otherwise */
		}
	}
	return 0;
}

struct pinning {
	uint64_t lba, end_lba, piece_blocks, left_ns, last_lba;
	bool found;
};

static bool next_piece(void *context, struct chunk *chunk)
{
	struct pinning *pinning = context;

	if (pinning->found || pinning->lba >= pinning->end_lba || !pinning->left_ns)
		return false;
	chunk->op = IO_READ;
	chunk->lba = pinning->last_lba = pinning->lba;
	chunk->n_blocks = MIN(pinning->piece_blocks, pinning->end_lba - pinning->lba);
	pinning->lba += chunk->n_blocks;
	return true;
}

static void piece_done(void *context, const struct chunk *chunk)
{
	struct pinning *pinning = context;
	uint64_t took_ns = chunk->done_ns - chunk->submit_ns;

	pinning->left_ns -= MIN(took_ns, pinning->left_ns);
	pinning->found |= chunk->status != SAMPLE_REPEATED && seconds_from_ns(took_ns) >= ALARM_SECONDS;
}

/* Reads the range in small pieces up to the first slow one. */
static int read_pieces(struct scan *scan, struct pinning *pinning, struct error *err)
{
	struct workload workload = {
	    .depth = 1,
	    .largest_chunk_blocks = pinning->piece_blocks,
	    .unrecorded = true,
	    .past_medium_errors = true,
	    .context = pinning,
	    .next = next_piece,
	    .done = piece_done,
	};

	pinning->found = false;
	return session_phase(scan->session, "pin", err) ? -1 : pump_run(scan->session, &workload, err);
}

/* A background scan delays any piece now and then, and a piece may lie in two places. */
static int confirm(struct scan *scan, struct pinning *pinning, struct error *err)
{
	uint64_t lba = pinning->last_lba;

	for (int i = 0; i < CONFIRMATIONS && pinning->found; i++) {
		struct pinning again = {lba, pinning->lba, 1, UINT64_MAX};
		if (evict_cache(scan, lba, err) || read_pieces(scan, &again, err))
			return -1;
		pinning->found = again.found;
	}
	return 0;
}

/*
 * Data that lies in pieces, as in an SMR drive's cache, reads slowly too. But each of its sectors
 * then takes one access at most, while a weak one is slow by itself.
 */
static int pin(struct scan *scan, struct defect *defect, struct error *err)
{
	struct pinning pinning = {
	    .lba = defect->lba,
	    .end_lba = defect->lba + MIN(defect->n_blocks, PINNING_CHUNKS * scan->chunk_blocks),
	    .piece_blocks = small_transfer_blocks(session_drive(scan->session)),
	};

	while (!pinning.found && pinning.lba < pinning.end_lba &&
	       scan->pinning_ns < LONGEST_PINNING_NS) {
		uint64_t start_ns = session_now_ns(scan->session);
		pinning.left_ns = LONGEST_PINNING_NS - scan->pinning_ns;
		if (read_pieces(scan, &pinning, err) || confirm(scan, &pinning, err))
			return -1;
		scan->pinning_ns += session_now_ns(scan->session) - start_ns;
	}
	defect->diffuse = !pinning.found;
	return 0;
}

/* One weak sector fails the drive, so the search ends there. */
static int pin_any(struct scan *scan, struct error *err)
{
	bool evicted = false;

	for (size_t i = 0; i < scan->ledger.n_defects && scan->pinning_ns < LONGEST_PINNING_NS; i++) {
		struct defect *defect = &scan->ledger.defects[i];
		if (defect->kind != DEFECT_SLOW)
			continue;
		if (defect->diffuse &&
		    ((!evicted && evict_cache(scan, defect->lba, err)) || pin(scan, defect, err)))
			return -1;
		if (!defect->diffuse)
			break;
		evicted = true;
	}
	return 0;
}

int slow_retry(struct scan *scan, struct error *err)
{
	int rc = 0;

	for (int round = 1; !rc && round <= RETRIES && scan->ledger.n_suspects; round++) {
		rc = retry_all(scan, round == RETRIES, err);
		ledger_recount(&scan->ledger);
	}
	scan->lag = (struct lag){0};
	return rc ? rc : pin_any(scan, err);
}
