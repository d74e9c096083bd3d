#include "profile/learn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/stats.h"
#include "base/text.h"
#include "profile/figures.h"
#include "profile/model_name.h"

/*
 * A range must hold nearly every healthy unit on a dozen figures at once, yet be learnt from a few
 * units whose spread is itself uncertain. Hence several deviations, and a floor for when the few
 * happen to agree: healthy drives of one model differ by some percent.
 */
#define RANGE_DEVIATIONS 4.0
#define NARROWEST_SHARE 0.08
#define NARROWEST_SHARE_OF_FEW 0.10
#define OUTLIER_DEVIATIONS 3.0
enum { FEW_UNITS = 4 };

static void weigh_units(struct node units, struct consensus *consensus)
{
	struct moments kept = {0}, own_margins = {0};

	node_each (unit, units) {
		double value = node_real(unit.value, "value", 0);
		if (fabs(value - consensus->median) > consensus->farthest_kept)
			continue;
		moments_add(&kept, value);
		moments_add(&own_margins,
		            (node_real(unit.value, "high", value) - node_real(unit.value, "low", value)) /
		                2);
	}
	double narrowest = kept.count < FEW_UNITS ? NARROWEST_SHARE_OF_FEW : NARROWEST_SHARE;
	double reach = fmax(RANGE_DEVIATIONS * moments_deviation(&kept),
	                    fmax(narrowest * kept.mean, own_margins.mean));
	consensus->centre = kept.mean;
	consensus->low = fmax(kept.mean - reach, 0);
	consensus->high = kept.mean + reach;
	consensus->margin =
	    kept.count > 2 ? moments_margin95(&kept) : fmax(own_margins.mean, moments_deviation(&kept));
	consensus->n_units = kept.count;
}

int group_consensus(struct node group, struct consensus *consensus, struct error *err)
{
	double *values = NULL;
	size_t count = 0, capacity = 0;

	node_each (unit, node_get(group, "units")) {
		if (array_reserve(&values, &capacity, count + 1, sizeof *values, err)) {
			free(values);
			return -1;
		}
		values[count++] = node_real(unit.value, "value", 0);
	}
	consensus->median = stats_median(values, count);
	consensus->farthest_kept = fmax(OUTLIER_DEVIATIONS * stats_robust_deviation(values, count),
	                                NARROWEST_SHARE * consensus->median);
	free(values);
	weigh_units(node_get(group, "units"), consensus);
	return 0;
}

/* Boyer and Moore's vote, which finds a majority in one pass. */
struct node group_commonest(struct node group, size_t *n_units)
{
	struct node leader = {0};
	size_t lead = 0;

	node_each (unit, node_get(group, "units")) {
		if (!lead)
			leader = node_get(unit.value, "value");
		lead = node_equal(leader, node_get(unit.value, "value")) ? lead + 1 : lead - 1;
	}
	*n_units = 0;
	node_each (unit, node_get(group, "units"))
		*n_units += node_equal(leader, node_get(unit.value, "value"));
	return leader;
}

static void note_outlier(struct node results, struct node unit, struct node report)
{
	struct node result = node_at(results, node_uint(unit, "result", 0));
	char value[1024];

	figure_text(value, sizeof value, unit);
	result_note(report, "Left out as unlike the others: %s of %s in %s.",
	            node_text(unit, "name", ""), value, node_text(result, "input", "a run"));
}

static void learn_exact(struct node group, struct node figure, struct node results,
                        struct node report)
{
	size_t n_units;
	struct node value = group_commonest(group, &n_units);

	node_set_uint(figure, "units", n_units);
	if (figure_type_of(group)->form == FORM_QUANTITY) {
		node_set_copy(figure, "low", value);
		node_set_copy(figure, "high", value);
	} else {
		node_set_copy(figure, "value", value);
	}
	node_each (unit, node_get(group, "units"))
		if (!node_equal(value, node_get(unit.value, "value")))
			note_outlier(results, unit.value, report);
}

static int learn_range(struct node group, struct node figure, struct node results,
                       struct node report, struct error *err)
{
	struct consensus consensus;

	if (group_consensus(group, &consensus, err))
		return -1;
	node_set_uint(figure, "units", consensus.n_units);
	node_set_real(figure, "low", consensus.low);
	node_set_real(figure, "high", consensus.high);
	node_each (unit, node_get(group, "units"))
		if (fabs(node_real(unit.value, "value", 0) - consensus.median) > consensus.farthest_kept)
			note_outlier(results, unit.value, report);
	if (consensus.n_units < FEW_UNITS)
		result_note(report, "Some ranges rest on fewer than %d units, so they are rough.",
		            FEW_UNITS);
	return 0;
}

/* "SSD" of "Samsung SSD 850 EVO" would name many models. */
static void model_of(struct node result, char *out, size_t size)
{
	const char *model = node_text(result_identity(result), "model_name", "");

	model_token(model, out, size);
	if (!strpbrk(out, "0123456789"))
		text_copy(out, size, model);
}

static int check_unit(struct node result, struct node first, struct error *err)
{
	const char *input = node_text(result, "input", "a run");
	char model[64], first_model[64];

	model_of(result, model, sizeof model);
	model_of(first, first_model, sizeof first_model);
	if (node_bool(result, "simulated", false) != node_bool(first, "simulated", false))
		return error_set(err, ERROR_USAGE, "%s: simulated and real drives never mix in a profile",
		                 input);
	if (!model[0])
		return error_set(err, ERROR_USAGE, "%s names no drive model; learn from sgsmr's own runs",
		                 input);
	if (node_bool(result, "observations.raid_volume", false))
		return error_set(err, ERROR_USAGE, "%s is of a RAID volume, not of a drive", input);
	if (!text_alike(model, first_model))
		return error_set(err, ERROR_USAGE,
		                 "%s is of a %s, the first run of a %s: one model a profile", input, model,
		                 first_model);
	if (node_has(result, "state") && !node_text_is(result, "state", "complete"))
		return error_set(err, ERROR_USAGE, "%s did not finish; leave it out", input);
	return 0;
}

/* The name becomes a pattern in an INI file, where these characters mean something. */
static void set_model(struct node profile, struct node result)
{
	char model[64];

	model_of(result, model, sizeof model);
	for (char *c = model; (c = strpbrk(c, "*[];#\"\\")); c++)
		*c = '?';
	node_set_text(profile, "model", model);
}

static int learn_groups(struct node groups, struct node results, struct node profile,
                        struct node report, struct error *err)
{
	bool simulated = node_bool(profile, "simulated", false);
	struct node figures = node_array(profile, "figures");

	node_each (group, groups) {
		const struct figure_type *type = figure_type_of(group.value);
		if (type->flags & FIGURE_NOT_LEARNT)
			continue;
		struct node figure = node_object(figures, NULL);
		node_set_copy(figure, "section", node_get(group.value, "section"));
		node_set_copy(figure, "name", node_get(group.value, "name"));
		node_set_copy(figure, "when", node_get(group.value, "when"));
		node_set_text(figure, "origin", simulated ? "simulated" : "measured");
		if (type->flags & FIGURE_EXACT)
			learn_exact(group.value, figure, results, report);
		else if (learn_range(group.value, figure, results, report, err))
			return -1;
	}
	return tree_check(profile, err);
}

int profile_learn(struct node results, struct node profile, struct node report, struct error *err)
{
	struct node first = node_at(results, 0);
	struct tree *scratch;

	node_each (result, results)
		if (check_unit(result.value, first, err))
			return -1;
	set_model(profile, first);
	node_set_bool(profile, "simulated", node_bool(first, "simulated", false));
	if (tree_new(&scratch, err))
		return -1;
	struct node groups = node_array(tree_root(scratch), "groups");
	int rc = figures_group(results, groups, err)
	             ? -1
	             : learn_groups(groups, results, profile, report, err);
	tree_free(scratch);
	return rc;
}
