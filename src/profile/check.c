#include "profile/check.h"

#include "base/text.h"
#include "profile/figures.h"
#include "profile/judge.h"
#include "profile/library.h"
#include "profile/profile.h"

/* Why this figure of a profile may not judge the drive, or NULL. */
static const char *unfit_to_judge(struct node expected, struct node result)
{
	if (node_text_is(expected, "origin", "simulated") && !node_bool(result, "simulated", false))
		return "a simulated figure never judges a real drive";
	return node_bool(expected, "verified", true) ? NULL : "the profile's figure is unverified";
}

/* The profile's figure for these settings, else any of that name, else a missing node. */
static struct node expectation(struct node profile, struct node measured)
{
	struct node other = {0};

	node_each (expected, node_get(profile, "figures")) {
		if (!figures_same_quantity(expected.value, measured))
			continue;
		if (conditions_met(node_get(expected.value, "when"), node_get(measured, "when")))
			return expected.value;
		if (!node_has(other, NULL))
			other = expected.value;
	}
	return other;
}

static void copy_values(struct node to, struct node from)
{
	static const char *const keys[] = {"state", "value", "low", "high", "source"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		node_set_copy(to, keys[i], node_get(from, keys[i]));
}

static void add_row(struct node checks, struct node measured, struct node expected,
                    enum verdict verdict, bool compared, const char *why)
{
	struct node row = node_object(checks, NULL);
	char found[1100] = "", wanted[1100], origin[64], value[1024];

	figure_text(value, sizeof value, measured);
	text_format(found, sizeof found, "%s%s",
	            finding_state(measured) == FINDING_AT_LEAST ? "at least " : "", value);
	figure_text(wanted, sizeof wanted, expected);
	profile_origin_text(origin, sizeof origin, expected);
	node_set_copy(row, "section", node_get(measured, "section"));
	node_set_copy(row, "name", node_get(measured, "name"));
	node_set_copy(row, "when", node_get(measured, "when"));
	node_set_text(row, "verdict", verdict_name(verdict));
	node_set_bool(row, "compared", compared);
	copy_values(node_object(row, "measured"), measured);
	copy_values(node_object(row, "expected"), expected);
	node_set_text(row, "measured_text", found);
	node_set_text(row, "expected_text", wanted);
	node_set_text(row, "origin", origin);
	if (verdict != VERDICT_PASS)
		node_set_format(row, "reason", "%s is %s where the profile expects %s: %s.",
		                node_text(measured, "name", ""), found, wanted, why);
}

static void check_figure(struct node profile, struct node result, struct node measured,
                         struct node checks)
{
	struct node expected = expectation(profile, measured);
	const char *unfit = unfit_to_judge(expected, result);
	char why[1100], settings[256];

	if (!node_has(expected, NULL))
		return;
	if (unfit) {
		add_row(checks, measured, expected, VERDICT_INCONCLUSIVE, false, unfit);
	} else if (!conditions_met(node_get(expected, "when"), node_get(measured, "when"))) {
		conditions_text(settings, sizeof settings, node_get(expected, "when"),
		                node_get(measured, "when"));
		text_format(why, sizeof why, "not compared, since the profile's figure is for %s",
		            settings);
		add_row(checks, measured, expected, VERDICT_INCONCLUSIVE, false, why);
	} else {
		enum verdict verdict = figure_judge(measured, expected, why, sizeof why);
		add_row(checks, measured, expected, verdict, true, why);
	}
}

static void add_profile_zone_points(struct node profile, struct node result, struct node figures)
{
	node_each (expected, node_get(profile, "figures")) {
		uint64_t percent = 0;
		bool known = false;
		figure_type_find("zones", node_text(expected.value, "name", ""), &percent);
		node_each (figure, figures)
			known |= figures_same_quantity(figure.value, expected.value);
		if (percent && !known)
			figures_add_zone_point(result, percent, figures);
	}
}

int profile_check_rows(struct node profile, struct node result, struct node checks,
                       struct error *err)
{
	struct tree *scratch;

	if (tree_new(&scratch, err))
		return -1;
	struct node figures = node_array(tree_root(scratch), "figures");
	figures_collect(result, figures);
	add_profile_zone_points(profile, result, figures);
	node_each (figure, figures)
		check_figure(profile, result, figure.value, checks);
	int rc = tree_check(figures, err);
	tree_free(scratch);
	return rc ? rc : tree_check(checks, err);
}

static void check_model(struct node profile, struct node result, struct node judged)
{
	const char *model = node_text(result_identity(result), "model_name", NULL);
	const char *firmware = node_text(result_identity(result), "firmware_version", "");

	if (model && !profile_matches(profile, model, firmware))
		verdict_add(judged, VERDICT_FAIL,
		            "The drive is a %s with firmware %s; the profile is for %s%s%s.", model,
		            firmware, node_text(profile, "model", ""),
		            node_has(profile, "firmware") ? " with firmware " : "",
		            node_text(profile, "firmware", ""));
}

static void judge_rows(struct node result, struct node judged)
{
	bool is_measurement = node_has(result, "findings"), any_compared = false;

	node_each (row, node_get(judged, "checks")) {
		bool compared = node_bool(row.value, "compared", false);
		any_compared |=
		    compared && !(is_measurement && node_text_is(row.value, "section", "identity"));
		if (node_has(row.value, "reason") &&
		    (compared || figure_type_of(row.value)->flags & FIGURE_HEADLINE))
			verdict_add(judged, verdict_of(row.value), "%s", node_text(row.value, "reason", ""));
	}
	if (!any_compared)
		verdict_add(judged, VERDICT_INCONCLUSIVE,
		            "The profile has no figure that can judge this %s run%s.",
		            node_text(result, "kind", ""),
		            node_count(node_get(judged, "checks")) ? " (other settings, or figures that "
		                                                     "are simulated or unverified)"
		                                                   : "");
}

int profile_check(struct node profile, struct node result, struct node judged, struct error *err)
{
	verdict_raise(judged, VERDICT_PASS);
	struct node checks = node_array(judged, "checks");
	if (!node_has(profile, NULL)) {
		verdict_add(
		    judged, VERDICT_INCONCLUSIVE,
		    "There is no profile for %s; name one with --profile, or make one with `sgsmr "
		    "profile learn`.",
		    node_text(result_identity(result), "model_name", "a log, which names no drive"));
		return tree_check(judged, err);
	}
	if (node_bool(profile, "simulated", false) && !node_bool(result, "simulated", false))
		verdict_add(judged, VERDICT_INCONCLUSIVE,
		            "The profile is of simulated drives, and never judges a real one.");
	else
		check_model(profile, result, judged);
	if (profile_check_rows(profile, result, checks, err))
		return -1;
	judge_rows(result, judged);
	if (node_has(result, "state") && !node_text_is(result, "state", "complete"))
		verdict_add(judged, VERDICT_INCONCLUSIVE, "The run did not finish.");
	return tree_check(judged, err);
}
