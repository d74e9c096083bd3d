#include "analysis/cache/split.h"

#include "base/stats.h"

/* A loss of log-likelihood that chance exceeds less than once in twenty, for a change point. */
#define LIKELIHOOD_MARGIN 3.7
#define LEAST_DISPERSION 0.1

/* The pace at which a chunk fits the fast side and the slow side equally well. */
static double parting_pace(const struct split *split)
{
	double fast = stretch_rate(split->before), slow = stretch_rate(split->after);

	return log(fast / slow) / (fast - slow);
}

static double saving(struct chunk_time chunk, double pace, double pace_cap)
{
	return chunk_is_timed(chunk) ? pace * chunk.bytes - MIN(chunk.seconds, pace_cap * chunk.bytes)
	                             : 0;
}

/* Of bytes arriving at one steady rate. It needs only sums, so nothing is smoothed. */
static double log_likelihood(double bytes, double seconds)
{
	return bytes * log(bytes / seconds);
}

struct split split_find(const struct chunk_series *series, size_t from, size_t to)
{
	struct split split = {from, to, to, series_routine_pace(series, from, to), .drop = 1};
	struct stretch whole = series_capped(series, from, to, split.pace_cap);
	double bytes = 0, seconds = 0, best = -INFINITY;

	for (size_t i = from; i < to; i++) {
		struct chunk_time chunk = series->chunks[i];
		double bytes_left = whole.timed_bytes - bytes, seconds_left = whole.seconds - seconds;

		if (!chunk_is_timed(chunk))
			continue;
		double capped = MIN(chunk.seconds, split.pace_cap * chunk.bytes);
		/* The best split starts with a chunk slower than those before it, and only slows. */
		if (seconds > 0 && capped * bytes > seconds * chunk.bytes && bytes_left > 0 &&
		    seconds_left * bytes > seconds * bytes_left) {
			double fit = log_likelihood(bytes, seconds) + log_likelihood(bytes_left, seconds_left);

			if (fit > best) {
				best = fit;
				split.at = i;
			}
		}
		bytes += chunk.bytes;
		seconds += capped;
	}
	split.before = series_capped(series, from, split.at, split.pace_cap);
	split.after = series_capped(series, split.at, to, split.pace_cap);
	if (split.at < to)
		split.drop = stretch_rate(split.before) / stretch_rate(split.after);
	return split;
}

/* How much more the slow chunks scatter than their mean: large where they come in bursts. */
static double dispersion_after(const struct chunk_series *series, const struct split *split)
{
	struct moments seconds = {0};

	for (size_t i = split->at; i < split->to; i++) {
		struct chunk_time chunk = series->chunks[i];

		if (chunk_is_timed(chunk))
			moments_add(&seconds, MIN(chunk.seconds, split->pace_cap * chunk.bytes));
	}
	return fmax(pow(moments_deviation(&seconds) / seconds.mean, 2), LEAST_DISPERSION);
}

void split_bounds(const struct chunk_series *series, const struct split *split, size_t *low,
                  size_t *high)
{
	double pace = parting_pace(split), lost = 0;
	double chunk_bytes = split->before.timed_bytes / (double)split->before.n_timed;
	double margin_seconds = LIKELIHOOD_MARGIN * dispersion_after(series, split) * chunk_bytes /
	                        (stretch_rate(split->before) - stretch_rate(split->after));

	*low = *high = split->at;
	for (size_t i = split->at; i-- > split->from;) {
		lost += saving(series->chunks[i], pace, split->pace_cap);
		if (lost <= margin_seconds)
			*low = i;
	}
	lost = 0;
	for (size_t i = split->at; i < split->to; i++) {
		lost -= saving(series->chunks[i], pace, split->pace_cap);
		if (lost <= margin_seconds)
			*high = i + 1;
	}
}
