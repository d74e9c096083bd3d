/* Turns findings into what a person should do, each with what it assumes. */
#include <math.h>

#include "analysis/analysis.h"
#include "analysis/thresholds.h"
#include "base/text.h"
#include "base/units.h"
#include "result/finding.h"

#define BURST_RESERVE_SHARE 0.1
#define RAID_TIMEOUT_SECONDS 7.0
#define KERNEL_TIMEOUT_SECONDS 30.0

/* From published measurements of Seagate drives, for what a run did not measure. */
#define LONGEST_DELAY_SECONDS (3 * 3600.0)
#define LONGEST_RECOVERY_SECONDS (12 * 3600.0)
#define TYPICAL_SEQUENTIAL_RATE 150e6
#define REBUILD_WRITE_BYTES (1.0 * MIB)
#define DAY_SECONDS (24 * 3600.0)

#define ESTIMATE_ASSUMES                                                                           \
	"it starts to clean within 3 hours of going idle; `sgsmr recover` measures this"

/* NAN is not known. */
struct facts {
	const struct evidence *evidence;
	struct node result;
	double chunk_bytes, cache_bytes, least_cache_bytes, rate_before, rate_after;
	bool shingled, may_be_shingled;
	bool idles_briefly; /* its pauses were not meant to let the drive clean */
};

static double own_figure(struct node result, const char *name)
{
	double value = finding_value(result, name);

	return value > 0 && !node_has(finding_get(result, name), "disqualified") ? value : NAN;
}

static struct facts gather(const struct evidence *evidence, struct node result)
{
	enum recording recording = finding_recording(finding_get(result, "recording"));
	struct facts facts = {
	    .evidence = evidence,
	    .result = result,
	    .chunk_bytes = node_real(evidence->settings, "chunk_bytes",
	                             node_real(evidence->observations, "chunk_bytes", NAN)),
	    .cache_bytes = own_figure(result, "cache_bytes"),
	    .rate_before = own_figure(result, "rate_before"),
	    .rate_after = own_figure(result, "rate_after"),
	    .shingled = recording == RECORDING_DM_SMR,
	    .may_be_shingled = recording == RECORDING_UNKNOWN || recording == RECORDING_DM_SMR,
	};

	if (isnan(facts.cache_bytes))
		facts.cache_bytes = own_figure(result, "cache_writes") * facts.chunk_bytes;
	if (!(facts.chunk_bytes > 0))
		facts.chunk_bytes = facts.cache_bytes / own_figure(result, "cache_writes");
	facts.least_cache_bytes =
	    fmin(facts.cache_bytes, node_real(finding_get(result, "cache_bytes"), "low", NAN));
	return facts;
}

/* "random writes", with their size where it is known: the advice depends on it. */
static struct short_text writes_text(const struct facts *facts)
{
	struct short_text text = {"random writes"};

	if (facts->chunk_bytes > 0)
		text_format(text.s, sizeof text.s, "random %s writes", size_text(facts->chunk_bytes).s);
	return text;
}

static void advise_burst(const struct facts *facts)
{
	double bytes = facts->least_cache_bytes * (1 - BURST_RESERVE_SHARE);
	char assumes[160], smaller[64] = "smaller writes";

	if (facts->chunk_bytes > 0)
		text_format(smaller, sizeof smaller, "writes under %s", size_text(facts->chunk_bytes).s);
	text_format(assumes, sizeof assumes, "%s like this run's, and a clean cache",
	            writes_text(facts).s);
	node_set_real(result_advise(facts->result, "burst", assumes,
	                            "Keep bursts of random writes under %s (less for %s).",
	                            size_text(bytes).s, smaller),
	              "burst_bytes", floor(bytes));
}

static void advise_sustained_rate(const struct facts *facts)
{
	node_set_real(result_advise(facts->result, "sustained-rate",
	                            "writes as widely scattered as this run's, with no idle time",
	                            "Plan for %s of %s that never pause.",
	                            rate_text(facts->rate_after).s, writes_text(facts).s),
	              "sustained_rate", facts->rate_after);
}

/* A full cache takes new data as fast as it cleans, which so gives the time to clean it all. */
static double full_recovery_seconds(const struct facts *facts, const char **assumes)
{
	struct node measured = finding_get(facts->result, "recovery_seconds");

	*assumes = "it stays powered and spinning, and nothing reads or writes it";
	if (finding_state(measured) >= FINDING_LIKELY)
		return node_real(measured, "high", node_real(measured, "value", NAN));
	*assumes = ESTIMATE_ASSUMES;
	double estimate = CLEANING_SLOWDOWN * facts->cache_bytes / facts->rate_after;
	return fmax(estimate > 0 ? estimate + LONGEST_DELAY_SECONDS : LONGEST_RECOVERY_SECONDS,
	            node_real(measured, "value", 0));
}

static void advise_idle_after_burst(const struct facts *facts)
{
	const char *assumes;
	double seconds = full_recovery_seconds(facts, &assumes);

	node_set_real(result_advise(facts->result, "idle-after-burst", assumes,
	                            "After a full burst, allow it %s of idle time.",
	                            duration_text(seconds).s),
	              "idle_seconds", seconds);
}

static const char *timeouts_met(double worst, bool bounded)
{
	if (worst > KERNEL_TIMEOUT_SECONDS)
		return "would trip both a RAID controller's 7 s timeout and the kernel's 30 s: keep it out "
		       "of hardware RAID, and raise /sys/block/sdX/device/timeout";
	if (worst > RAID_TIMEOUT_SECONDS)
		return bounded ? "would trip a RAID controller's 7 s timeout, though not the kernel's 30 s"
		               : "would trip a RAID controller's 7 s timeout, and longer ones may come";
	return bounded ? "is within a RAID controller's 7 s timeout and the kernel's 30 s"
	               : "does not rule out one past a RAID controller's 7 s timeout; `sgsmr cachemap "
	                 "--max-stall 7s` writes long enough to tell";
}

static void advise_timeouts(const struct facts *facts)
{
	double worst = node_real(finding_get(facts->result, "worst_stall_seconds"), "value", NAN);
	bool bounded = own_figure(facts->result, "worst_stall_seconds") > 0;

	if (!(worst > 0))
		return;
	struct node row =
	    result_advise(facts->result, "timeouts",
	                  "commands like this run's; a deeper queue can meet a worse stall",
	                  "The worst stall%s, %s, %s.", bounded ? "" : " so far",
	                  duration_text(worst).s, timeouts_met(worst, bounded));
	node_set_bool(row, "trips_raid_timeout", worst > RAID_TIMEOUT_SECONDS);
	node_set_bool(row, "trips_kernel_timeout", worst > KERNEL_TIMEOUT_SECONDS);
}

/* What a full cache needs for one scattered write of a rebuild, whatever size this run wrote. */
static double rebuild_write_seconds(const struct facts *facts)
{
	double band_bytes = own_figure(facts->result, "band_bytes");
	double seconds = facts->chunk_bytes / facts->rate_after;

	if (isnan(band_bytes))
		band_bytes = TYPICAL_BAND_BYTES;
	/* Besides its own transfer, a write costs each band that it touches: 1 + size / band. */
	if (facts->chunk_bytes > REBUILD_WRITE_BYTES)
		seconds = (seconds - fmax(facts->chunk_bytes / facts->rate_before, 0)) *
		          (band_bytes + REBUILD_WRITE_BYTES) / (band_bytes + facts->chunk_bytes);
	/* Writes cost less only while they share bands, or the cache still has a reserve. */
	return fmax(seconds, BAND_STALL_SECONDS);
}

static void advise_rebuild(const struct facts *facts)
{
	double capacity = node_real(facts->evidence->observations, "capacity_bytes", NAN);

	if (node_bool(facts->evidence->observations, "keeps_data", false))
		result_advise(
		    facts->result, "rebuild", "the rebuild scatters its writes, as a ZFS resilver does",
		    "A rebuild onto it can take days instead of hours, and an array may drop it.");
	if (!(capacity > 0) || !(facts->rate_after > 0) || !(facts->chunk_bytes > 0))
		return;
	double low = capacity / TYPICAL_SEQUENTIAL_RATE;
	double high = capacity / REBUILD_WRITE_BYTES * rebuild_write_seconds(facts);
	struct node row = result_advise(
	    facts->result, "rebuild",
	    "the whole drive is written. The best case is in order, as md writes, at a "
	    "typical 150 MB/s. The worst is scattered writes of 1 MiB that each cost a "
	    "band rewrite. A ZFS resilver lies between, and `sgsmr run zfs-resilver` rehearses one",
	    "A rebuild onto this drive takes from %s to roughly %s.", duration_text(low).s,
	    duration_text(high > 2 * DAY_SECONDS ? round(high / DAY_SECONDS) * DAY_SECONDS : high).s);
	node_set_real(row, "low_seconds", low);
	node_set_real(row, "high_seconds", high);
}

/* The bands that the run's writes touched since it last rested, as far as they cost idle time. */
static double bands_dirtied(const struct facts *facts)
{
	const struct evidence *evidence = facts->evidence;
	const struct trace *trace = evidence->trace;
	const struct sample *later = NULL;
	double bands = 0;

	for (size_t i = trace->n_samples;
	     i-- && bands * SLOW_BAND_SECONDS < LONGEST_RECOVERY_SECONDS;) {
		const struct sample *sample = trace_at(trace, i);
		if (sample->op == OP_IDLE && !facts->idles_briefly)
			break;
		if (!sample_is_write(sample))
			continue;
		bands += (double)sample->n_blocks * trace->block_bytes / TYPICAL_BAND_BYTES;
		bands += !later || later->lba != sample->lba + sample->n_blocks;
		later = sample;
	}
	return fmin(bands, node_real(evidence->settings, "span_bytes", INFINITY) / TYPICAL_BAND_BYTES);
}

/* For a cache that the run did not fill; 0 if it wrote nothing. */
static double partial_recovery_seconds(const struct facts *facts)
{
	double bands = bands_dirtied(facts);

	return bands > 0
	           ? fmin(bands * SLOW_BAND_SECONDS + LONGEST_DELAY_SECONDS, LONGEST_RECOVERY_SECONDS)
	           : 0;
}

static void advise_idle_now(const struct facts *facts)
{
	struct node clean = node_get(facts->result, "clean");
	const char *assumes = ESTIMATE_ASSUMES;
	double seconds = node_real(facts->result, "idle_seconds", 0);

	/* A run that wrote little has worked out what it owes. */
	if (seconds > 0)
		node_set_real(
		    result_advise(
		        facts->result, "idle-now",
		        "one band rewrite for each place; a drive that cleans late does this later",
		        "It needs no rest before use. %s about %s of cleaning for when it is idle.",
		        facts->shingled ? "The test left it" : "If it is SMR, the test left it",
		        duration_text(seconds).s),
		    "idle_seconds", seconds);
	if (node_has(facts->result, "idle_seconds"))
		return;
	if (!facts->may_be_shingled || node_bool(clean, NULL, false) ||
	    finding_state(finding_get(facts->result, "recovery_seconds")) == FINDING_ABSENT)
		seconds = 0;
	else if (facts->rate_after > 0 || node_has(clean, NULL))
		seconds = full_recovery_seconds(facts, &assumes);
	else
		seconds = partial_recovery_seconds(facts);
	node_set_real(facts->result, "idle_seconds", seconds);
	if (seconds > 0)
		node_set_real(result_advise(facts->result, "idle-now", assumes,
		                            "%s powered and idle for %s before you use or measure it "
		                            "again, or until `sgsmr recover --wait` returns.",
		                            facts->shingled ? "Now leave the drive"
		                                            : "In case it is SMR, leave the drive",
		                            duration_text(seconds).s),
		              "idle_seconds", seconds);
}

void advice_add(const struct evidence *evidence, struct node result)
{
	struct facts facts = gather(evidence, result);

	if (node_bool(evidence->observations, "raid_volume", false))
		return;
	bool idling_helps = !node_text_is(finding_get(result, "cleaning_policy"), "value", "pressure");
	/* Another tool's log has no capacity, and is of no drive that is here now. */
	if (idling_helps && node_has(evidence->observations, "capacity_bytes"))
		advise_idle_now(&facts);
	if (facts.cache_bytes > 0)
		advise_burst(&facts);
	if (facts.cache_bytes > 0 && facts.shingled && idling_helps)
		advise_idle_after_burst(&facts);
	if (facts.rate_after > 0)
		advise_sustained_rate(&facts);
	if (facts.shingled)
		advise_rebuild(&facts);
	/* A few writes that keep the data never fill a cache, which is where the stalls are. */
	if (!node_bool(evidence->observations, "keeps_data", false))
		advise_timeouts(&facts);
}

void advice_add_for_jobs(const struct evidence *evidence, struct node result)
{
	struct facts facts = gather(evidence, result);

	facts.idles_briefly = true;
	if (node_has(evidence->observations, "capacity_bytes") &&
	    !node_bool(evidence->observations, "raid_volume", false))
		advise_idle_now(&facts);
	if (node_real(finding_get(result, "worst_stall_seconds"), "value", 0) > RAID_TIMEOUT_SECONDS)
		advise_timeouts(&facts);
}
