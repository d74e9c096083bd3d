#include "analysis/recovery.h"

#include <math.h>

#define DELAY_STEPS 32
#define WORK_STEPS 32
/* Above this share, the cleaning may have ended long before the look. */
#define NEARLY_CLEAN_SHARE 0.95
/* The work lies within this factor of a straight line through the last partly clean look. */
#define WORK_RANGE 1.45
/* A share's error, for MOST_MARKS marks: a floor, and a part that peaks at one half. */
#define SHARE_ERROR_FLOOR 0.008
#define SHARE_ERROR_PEAK 0.04
/* Models that fit this nearly as well as the best make up the interval. */
#define MISFIT_MARGIN 4.0
#define WORST_MISFIT_PER_LOOK 6.0
/* Marks cost some cleaning, and a drive never repeats itself exactly. */
#define LEAST_MARGIN_SHARE 0.05
/* The last bands hold so little of the cache that no mark may be in them. */
#define LEAST_UPPER_MARGIN_SHARE 0.1

/* The first bands to be cleaned hold more of the cache than the last, which bends the curve. */
static const double bends[] = {-0.15, 0, 0.15, 0.3, 0.45, 0.6};
/* The oldest marks lie a little early or late in the work, which must not pass for a delay. */
static const double leads[] = {0, -0.012, 0.012};

struct model {
	double delay, work, bend, lead;
};

void looks_since(const struct evidence *evidence, const char *phase, const char *observation,
                 struct looks *looks)
{
	double seconds = node_real(evidence->observations, observation, NAN);

	looks_read(evidence->trace, phase, seconds >= 0 ? ns_from_seconds(seconds) : UINT64_MAX, looks);
}

static double worked_until(const struct looks *looks, double delay, size_t look)
{
	double seconds = 0;

	for (size_t i = 1; i <= look; i++)
		seconds += MAX(looks->at[i].gap_seconds - delay, 0);
	return seconds;
}

double recovery_idle_seconds(const struct looks *looks, const struct recovery *recovery,
                             size_t look)
{
	double worked = worked_until(looks, recovery->delay_seconds, look), longest = 0;

	for (size_t i = 1; i <= look; i++)
		longest = MAX(longest, looks->at[i].gap_seconds);
	return worked > 0 ? recovery->delay_seconds + worked : longest;
}

struct search {
	const struct looks *looks;
	double shares[MOST_LOOKS], weights[MOST_LOOKS];
	size_t anchor; /* the last look in the middle of the cleaning */
	double longest_delay;
	struct model best;
	double least_misfit;
	struct recovery range;
};

static double misfit(const struct search *search, struct model model)
{
	double worked = model.lead, sum = 0;

	for (size_t i = 1; i < search->looks->count; i++) {
		worked += MAX(search->looks->at[i].gap_seconds - model.delay, 0) / model.work;
		double share = worked < 1 ? worked + model.bend * worked * (1 - worked) : 1;
		double error = MAX(share, 0) - search->shares[i];
		sum += error * error * search->weights[i];
	}
	return sum;
}

static void keep_best(struct search *search, struct model model)
{
	double value = misfit(search, model);

	if (value < search->least_misfit) {
		search->least_misfit = value;
		search->best = model;
	}
}

static void widen_range(struct search *search, struct model model)
{
	struct recovery *range = &search->range;
	double scale = MAX(search->least_misfit / (double)search->looks->count, 1);

	if (misfit(search, model) > search->least_misfit + MISFIT_MARGIN * scale)
		return;
	range->low = MIN(range->low, model.delay + model.work);
	range->high = MAX(range->high, model.delay + model.work);
	range->delay_low = MIN(range->delay_low, model.delay);
	range->delay_high = MAX(range->delay_high, model.delay);
}

static void visit_models(struct search *search, double from_delay, double to_delay,
                         void (*visit)(struct search *search, struct model model))
{
	for (int i = 0; i <= DELAY_STEPS; i++) {
		double delay = from_delay + (to_delay - from_delay) * i / DELAY_STEPS;
		double line =
		    worked_until(search->looks, delay, search->anchor) / search->shares[search->anchor];
		for (int j = 0; line > 0 && j <= WORK_STEPS; j++) {
			double work = line * pow(WORK_RANGE, 2.0 * j / WORK_STEPS - 1);
			for (size_t k = 0; k < COUNT_OF(bends) * COUNT_OF(leads); k++)
				visit(search, (struct model){delay, work, bends[k / COUNT_OF(leads)],
				                             leads[k % COUNT_OF(leads)]});
		}
	}
}

static void prepare(struct search *search)
{
	const struct looks *looks = search->looks;
	double whole = looks_end_clean(looks) ? looks_clean_share(looks) : 1;
	double fewer = sqrt((double)MOST_MARKS / (double)looks->n_cached);

	for (size_t i = 1; i < looks->count; i++) {
		double share = looks->at[i].clean_share / whole;
		double error = fewer * (SHARE_ERROR_FLOOR + SHARE_ERROR_PEAK * sqrt(share * (1 - share)));
		search->shares[i] = share;
		search->weights[i] = 1 / (error * error);
		if (share > ONSET_SHARE && share < NEARLY_CLEAN_SHARE)
			search->anchor = i;
	}
}

struct recovery recovery_fit(const struct looks *looks, double longest_delay)
{
	struct search search = {.looks = looks,
	                        .longest_delay =
	                            fmin(looks_onset(looks).cleaning_seconds, longest_delay),
	                        .least_misfit = INFINITY,
	                        .range = {.low = INFINITY, .delay_low = INFINITY}};

	if (looks->count < 2)
		return (struct recovery){0};
	prepare(&search);
	if (!search.anchor || isnan(search.longest_delay))
		return (struct recovery){0};
	double step = search.longest_delay / DELAY_STEPS;
	visit_models(&search, 0, search.longest_delay, keep_best);
	/* A long delay counts once for every gap, so it needs a finer search. */
	double from = MAX(search.best.delay - 2 * step, 0);
	double to = MIN(search.best.delay + 2 * step, search.longest_delay);
	visit_models(&search, from, to, keep_best);
	if (!(search.least_misfit <= WORST_MISFIT_PER_LOOK * (double)looks->count))
		return (struct recovery){0};
	visit_models(&search, 0, search.longest_delay, widen_range);
	visit_models(&search, from, to, widen_range);

	struct recovery recovery = search.range;
	recovery.found = true;
	recovery.delay_seconds = search.best.delay;
	recovery.delay_low = MAX(recovery.delay_low - step, 0);
	recovery.delay_high = MIN(recovery.delay_high + step, search.longest_delay);
	recovery.work_seconds = search.best.work;
	recovery.seconds = search.best.delay + search.best.work;
	recovery.low = MIN(recovery.low, recovery.seconds * (1 - LEAST_MARGIN_SHARE));
	recovery.high = MAX(recovery.high, recovery.seconds * (1 + LEAST_UPPER_MARGIN_SHARE));
	return recovery;
}
