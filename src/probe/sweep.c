/* Compares the ways of writing, then fills the cache at each chunk size, recovering in between. */
#include "analysis/cache/workload.h"
#include "base/text.h"
#include "probe/cachemap.h"
#include "probe/settle.h"

/* Where reads cannot show the cache emptying, idle this many times as long as the fill wrote. */
#define BLIND_IDLE_FACTOR 30

struct sweeper {
	struct session *session;
	const struct cachemap_settings *settings;
	size_t n_done, n_fills;
	bool clean;
	struct cliff last;
};

static int recover(struct sweeper *sweeper, struct error *err)
{
	const struct cachemap_settings *settings = sweeper->settings;
	enum settled outcome;

	if (sweeper->clean)
		return 0;
	if (settle_run(sweeper->session, settings->offset_bytes, settings->span_bytes,
	               settings->recovery_seconds, &outcome, err))
		return -1;
	sweeper->clean = outcome == SETTLED_CLEAN;
	if (outcome != SETTLED_UNSEEN || sweeper->last.kind == CLIFF_NONE)
		return 0;
	double wrote_seconds = sweeper->last.before.seconds + sweeper->last.after.seconds;

	return session_idle(sweeper->session,
	                    fmin(BLIND_IDLE_FACTOR * wrote_seconds, settings->recovery_seconds), err);
}

/* The fill is described in the record before it starts, so that a killed sweep still opens. */
static int run_fill(struct sweeper *sweeper, struct fill fill, bool comparison, struct error *err)
{
	struct node fills = node_array(session_observations(sweeper->session), OBSERVED_FILLS);
	struct node row = node_object(fills, NULL);
	struct phase_name phase;

	text_format(phase.s, sizeof phase.s, "%s-%zu", comparison ? "compare" : "fill",
	            node_count(fills));
	node_set_text(row, "phase", phase.s);
	node_set_uint(row, "chunk_bytes", fill.chunk_bytes);
	node_set_text(row, "pattern", fill_pattern_names[fill.pattern]);
	node_set_text(row, "sync", fill_sync_names[fill.sync]);
	node_set_bool(row, "comparison", comparison);
	node_set_bool(row, "clean_start", sweeper->clean);
	sweeper->clean = false;
	fill.phase = phase.s;
	fill.progress_from = (double)sweeper->n_done / (double)sweeper->n_fills;
	sweeper->n_done += !comparison;
	fill.progress_to = (double)sweeper->n_done / (double)sweeper->n_fills;
	if (session_checkpoint(sweeper->session, err))
		return -1;
	return fill_run(sweeper->session, &fill, &sweeper->last, err);
}

/* The cheapest way comes first: it is the yardstick, and leaves least in the cache. */
static int compare(struct sweeper *sweeper, struct fill fill, struct error *err)
{
	enum fill_sync durable = fill.sync == FILL_SYNC_NONE ? FILL_SYNC_EACH : fill.sync;

	fill.most_bytes = MIN(fill.most_bytes, COMPARISON_BYTES);
	fill.most_seconds =
	    fill.most_seconds > 0 ? fmin(fill.most_seconds, COMPARISON_SECONDS) : COMPARISON_SECONDS;
	fill.stop_at_cliff = false;
	for (int i = 0; i < N_COMPARISONS; i++) {
		fill.pattern = i < N_COMPARISONS / 2 ? FILL_SEQUENTIAL : FILL_RANDOM;
		fill.sync = i % 2 ? durable : FILL_SYNC_NONE;
		if ((!i || sweeper->last.kind != CLIFF_NONE) && recover(sweeper, err))
			return -1;
		if (run_fill(sweeper, fill, true, err))
			return -1;
	}
	return 0;
}

int sweep_run(struct session *session, const struct cachemap_settings *settings,
              const struct fill *base, struct error *err)
{
	const struct option_list *sizes = &settings->sweep_chunks;
	struct sweeper sweeper = {session, settings, .n_fills = sizes->count + 1,
	                          .clean = settings->clean};
	struct fill fill = *base;

	if (compare(&sweeper, fill, err))
		return -1;
	for (size_t i = 0; i < sweeper.n_fills; i++) {
		fill.chunk_bytes = sizes->values[i % sizes->count];
		/* The smallest size again, flushed the other way, tells slots from entries. */
		if (i == sizes->count)
			fill.sync = fill.sync == FILL_SYNC_NONE ? FILL_SYNC_EACH : FILL_SYNC_NONE;
		if (recover(&sweeper, err) || run_fill(&sweeper, fill, false, err))
			return -1;
	}
	return 0;
}
