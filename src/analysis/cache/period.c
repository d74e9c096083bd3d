#include "analysis/cache/period.h"

#include "base/stats.h"

#define MOST_STALLS 1024
#define SHORTEST_PERIOD 4
#define SHORTEST_STALL_SECONDS 2e-3
#define THRESHOLD_STEP 1.5
/* A stall stands out by this many times the distance between the quartiles. */
#define NOISE_SPREADS 3
#define NOISE_SHARE_OF_MEDIAN 0.05
/* Unflushed writes share journal entries, so their gaps vary a little. */
#define GAP_TOLERANCE 0.08
#define FEW_GAPS_TOLERANCE 0.01
#define GAPS_FOR_TOLERANCE 8
#define REGULAR_SHARE 0.7
#define COVERED_SHARE 0.6

struct stalls {
	size_t count, looked_until;
	size_t at[MOST_STALLS];
	double added_seconds[MOST_STALLS];
};

static void collect_stalls(const struct chunk_series *series, size_t from, size_t to, double usual,
                           double threshold, struct stalls *stalls)
{
	size_t last_slow = 0, i;

	stalls->count = 0;
	for (i = from; i < to; i++) {
		double added = series->chunks[i].seconds - usual;

		if (!(added > threshold))
			continue;
		if (!stalls->count || i - last_slow > 1) {
			if (stalls->count == MOST_STALLS)
				break;
			stalls->at[stalls->count] = i;
			stalls->added_seconds[stalls->count++] = 0;
		}
		stalls->added_seconds[stalls->count - 1] += added;
		last_slow = i;
	}
	stalls->looked_until = i;
}

/* The median gap, each counted by its length so that a cluster of other stalls cannot outvote. */
static size_t typical_gap(const struct stalls *stalls)
{
	double gaps[MOST_STALLS], passed = 0;
	size_t n_gaps = stalls->count - 1, i = 0;

	for (size_t gap = 0; gap < n_gaps; gap++)
		gaps[gap] = (double)(stalls->at[gap + 1] - stalls->at[gap]);
	stats_sort(gaps, n_gaps);
	while (i + 1 < n_gaps && 2 * (passed += gaps[i]) < stalls->at[n_gaps] - stalls->at[0])
		i++;
	return (size_t)gaps[i];
}

/* Follows each stall to the one a period later, stepping over unrelated ones between them. */
static struct period follow_gap(const struct stalls *stalls, size_t gap, size_t slack)
{
	struct period period = {.chunks = gap, .low = gap, .high = gap};
	double added[MOST_STALLS];
	size_t next = 0;

	for (size_t i = 0; i < stalls->count; i++) {
		while (next < stalls->count && stalls->at[next] + slack < stalls->at[i] + gap)
			next++;
		if (next == stalls->count || stalls->at[next] > stalls->at[i] + gap + slack)
			continue;
		if (!period.n_stalls)
			period.first = stalls->at[i];
		added[period.n_stalls++] = stalls->added_seconds[i];
		period.low = MIN(period.low, stalls->at[next] - stalls->at[i]);
		period.high = MAX(period.high, stalls->at[next] - stalls->at[i]);
	}
	period.stall_seconds = stats_median(added, period.n_stalls++);
	return period;
}

static struct period judge_stalls(const struct stalls *stalls, size_t from)
{
	size_t gap = typical_gap(stalls), n_gaps = stalls->count - 1;
	size_t slack =
	    (size_t)(gap * (n_gaps < GAPS_FOR_TOLERANCE ? FEW_GAPS_TOLERANCE : GAP_TOLERANCE));
	struct period period = follow_gap(stalls, gap, slack);
	size_t n_regular = period.n_stalls - 1, n_expected = (stalls->looked_until - from) / gap;

	if (gap < SHORTEST_PERIOD || n_regular < REGULAR_SHARE * (double)(n_gaps - (n_gaps > 2)) ||
	    n_regular + 1 < COVERED_SHARE * n_expected)
		return (struct period){0};
	/* One gap shows a period only if the first stall also came that long after the start. */
	if (n_regular == 1 && (period.first + 1 < gap || period.first > gap + 1))
		return (struct period){0};
	period.certain = n_regular >= (period.low < period.high ? GAPS_FOR_TOLERANCE : 2);
	return period;
}

static double cost_per_chunk(const struct period *period)
{
	return period->chunks ? period->stall_seconds / (double)period->chunks : 0;
}

struct period period_find(const struct chunk_series *series, size_t from, size_t to)
{
	double usual = series_quantile(series, from, to, 0.5);
	double spread =
	    series_quantile(series, from, to, 0.75) - series_quantile(series, from, to, 0.25);
	double threshold =
	    fmax(fmax(NOISE_SPREADS * spread, NOISE_SHARE_OF_MEDIAN * usual), SHORTEST_STALL_SECONDS);
	struct period best = {0};
	struct stalls stalls;

	for (;;) {
		collect_stalls(series, from, to, usual, threshold, &stalls);
		if (stalls.count < 2)
			return best;
		struct period period = judge_stalls(&stalls, from);
		if (period.certain > best.certain ||
		    (period.certain == best.certain && cost_per_chunk(&period) > cost_per_chunk(&best)))
			best = period;
		threshold *= THRESHOLD_STEP;
	}
}
