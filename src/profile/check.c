#include "profile/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/text_index.h"

bool figure_type_is_speed(const struct figure_type *type)
{
	return type->unit == UNIT_RATE || type == &figure_types[FIGURE_IOPS_AT_DEPTH];
}

static enum check_outcome judge_word(const struct figure *measured, const struct figure *expected)
{
	bool agrees = value_equal(measured->value, expected->value);
	bool sure = measured->state == FINDING_MEASURED;

	if (measured->id == FIGURE_RECORDING) {
		enum recording_fit fit = recording_reconcile(recording_named(expected->value.word),
		                                             recording_named(measured->value.word));
		agrees = fit == FIT_AGREES;
		/* Signs of SMR are evidence even when few; their absence is not. */
		sure |= fit == FIT_UNEXPECTED_SMR && !measured->in_doubt;
	}
	return agrees ? CHECK_MATCHES : sure ? CHECK_DIFFERS : CHECK_PERHAPS_DIFFERS;
}

static enum check_outcome judge_quantity(const struct figure *measured,
                                         const struct figure *expected)
{
	double value = value_or(measured->value, NAN);
	double least = value_or(expected->low, -INFINITY), most = value_or(expected->high, INFINITY);

	if (measured->state == FINDING_AT_LEAST && !(value > most))
		return value >= least && isinf(most) ? CHECK_MATCHES : CHECK_ENDED_EARLY;
	if (value >= least && value <= most)
		return CHECK_MATCHES;
	if (value_or(measured->high, value) >= least && value_or(measured->low, value) <= most)
		return CHECK_OVERLAPS;
	if (measured->state == FINDING_LIKELY || isnan(value))
		return CHECK_PERHAPS_OUTSIDE;
	bool more_room_than_expected = value > most && figure_types[measured->id].unit != UNIT_RATE;
	if (measured->maybe_dirty && !more_room_than_expected)
		return CHECK_PERHAPS_DIRTY;
	return value < least ? CHECK_TOO_LOW : CHECK_TOO_HIGH;
}

enum check_outcome figure_judge(const struct figure *measured, const struct figure *expected)
{
	if (!conditions_met(&expected->when, &measured->when))
		return CHECK_OTHER_SETTINGS;
	if (measured->disqualified)
		return CHECK_DISQUALIFIED;
	if (measured->state < FINDING_AT_LEAST || !value_is_known(measured->value))
		return CHECK_NOT_MEASURED;
	return (value_is_known(expected->value) ? judge_word : judge_quantity)(measured, expected);
}

enum verdict check_verdict(const struct check *check)
{
	if (check->outcome == CHECK_MATCHES)
		return VERDICT_PASS;
	return check->outcome <= CHECK_TOO_HIGH ? VERDICT_FAIL : VERDICT_INCONCLUSIVE;
}

bool check_was_compared(const struct check *check)
{
	return check->outcome < CHECK_SIMULATED_ONLY;
}

bool check_objects(const struct check *check)
{
	return check->outcome != CHECK_MATCHES &&
	       (check_was_compared(check) || figure_has_flag(&check->measured, FIGURE_HEADLINE));
}

/* The profile's figure for these settings, else any of that name, else NULL. */
static const struct expectation *find_expected(const struct profile *profile,
                                               const struct figure *measured)
{
	const struct expectation *other = NULL;

	for (size_t i = 0; i < profile->n_expected; i++) {
		const struct expectation *expected = &profile->expected[i];
		if (!figure_same_name(&expected->figure, measured))
			continue;
		if (conditions_met(&expected->figure.when, &measured->when))
			return expected;
		if (!other)
			other = expected;
	}
	return other;
}

static void check_figure(struct profile_check *all, const struct figure *measured)
{
	struct check check = {*measured, find_expected(all->profile, measured)};

	if (!check.expected)
		return;
	if (check.expected->origin.kind == ORIGIN_SIMULATED && !all->run->simulated)
		check.outcome = CHECK_SIMULATED_ONLY;
	else if (!check.expected->origin.verified)
		check.outcome = CHECK_UNVERIFIED;
	else
		check.outcome = figure_judge(measured, &check.expected->figure);
	all->checks[all->n_checks++] = check;
	if (check_objects(&check))
		all->verdict = MAX(all->verdict, check_verdict(&check));
	/* That it is the right model says nothing of what was measured. */
	if (check_was_compared(&check) &&
	    !(all->run->is_measurement && figure_types[measured->id].section == SECTION_IDENTITY))
		all->nothing_compared = false;
}

/* A profile may name any point of the zone curve. */
static void check_further_zones(struct profile_check *all)
{
	for (size_t i = 0; i < all->profile->n_expected; i++) {
		const struct figure *wanted = &all->profile->expected[i].figure;
		struct figure point;
		bool checked = false;
		for (size_t k = 0; k < all->n_checks; k++)
			checked |= figure_same_name(&all->checks[k].measured, wanted);
		if (wanted->id == FIGURE_RATE_AT && !checked &&
		    unit_run_rate_at(all->run, wanted->number, &point))
			check_figure(all, &point);
	}
}

static void check_speeds_were_compared(struct profile_check *all)
{
	for (size_t i = 0; i < all->run->n_figures; i++) {
		const struct figure_type *type = &figure_types[all->run->figures[i].id];
		all->speeds_skipped |= figure_type_is_speed(type);
		all->speeds_expected |= type->section == SECTION_ZONES || type->section == SECTION_IOPS;
	}
	for (size_t i = 0; i < all->n_checks; i++) {
		if (!figure_type_is_speed(&figure_types[all->checks[i].measured.id]))
			continue;
		all->speeds_expected = true;
		all->speeds_skipped &= !check_was_compared(&all->checks[i]);
	}
}

int profile_check(const struct profile *profile, const struct unit_run *run,
                  struct profile_check *out, struct error *err)
{
	*out = (struct profile_check){profile, run, .nothing_compared = true,
	                              .verdict = VERDICT_INCONCLUSIVE};
	if (!profile)
		return 0;
	out->checks = calloc(run->n_figures + profile->n_expected + 1, sizeof *out->checks);
	if (!out->checks)
		return error_no_memory(err);
	out->simulated_only = profile->simulated && !run->simulated;
	out->wrong_model = !out->simulated_only && run->model &&
	                   !profile_is_for(profile, run->model, run->firmware ? run->firmware : "");
	out->verdict = out->wrong_model ? VERDICT_FAIL : VERDICT_PASS;
	for (size_t i = 0; i < run->n_figures; i++)
		check_figure(out, &run->figures[i]);
	check_further_zones(out);
	check_speeds_were_compared(out);
	if (out->simulated_only || out->nothing_compared || run->unfinished ||
	    (out->speeds_skipped && out->speeds_expected))
		out->verdict = MAX(out->verdict, VERDICT_INCONCLUSIVE);
	return 0;
}

static bool compared_performance(const struct profile_check *all)
{
	for (size_t i = 0; i < all->n_checks; i++)
		if (check_was_compared(&all->checks[i]) &&
		    figure_types[all->checks[i].measured.id].section > SECTION_RECORDING)
			return true;
	return false;
}

int profile_checks_demand_speed(struct profile_check *checks, size_t count, struct error *err)
{
	struct text_index compared = {0};
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++)
		if (checks[i].run->unit && compared_performance(&checks[i]))
			rc = text_index_enter(&compared, checks[i].run->unit, &(size_t){0}, err);
	for (struct profile_check *all = checks; !rc && all < checks + count; all++) {
		size_t lacking = 1; /* a unit that was entered above has 0 */
		if (!all->speeds_skipped || compared_performance(all))
			continue;
		if (all->run->unit)
			rc = text_index_enter(&compared, all->run->unit, &lacking, err);
		all->speeds_expected |= lacking;
		if (lacking)
			all->verdict = MAX(all->verdict, VERDICT_INCONCLUSIVE);
	}
	text_index_cleanup(&compared);
	return rc;
}
