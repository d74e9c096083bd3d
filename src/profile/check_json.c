#include "profile/check_json.h"

#include "base/text.h"
#include "profile/figures_json.h"
#include "result/finding.h"
#include "result/labels.h"

static const char *text_or(const char *text, const char *fallback)
{
	return text ? text : fallback;
}

static const char *why_of(const struct check *check)
{
	static const char *const clauses[] = {
	    [CHECK_DIFFERS] = "it differs",
	    [CHECK_TOO_LOW] = "it is too low",
	    [CHECK_TOO_HIGH] = "it is too high",
	    [CHECK_NOT_MEASURED] = "not measured",
	    [CHECK_ENDED_EARLY] = "the run ended too soon to show it",
	    [CHECK_OVERLAPS] = "its interval overlaps the range",
	    [CHECK_PERHAPS_DIFFERS] = "it differs, but the run is not sure of it",
	    [CHECK_PERHAPS_OUTSIDE] = "it is outside, but the run is not sure of it",
	    [CHECK_PERHAPS_DIRTY] =
	        "the cache may not have been empty; let the drive idle, then run cachemap with --clean",
	    [CHECK_SIMULATED_ONLY] = "a simulated figure never judges a real drive",
	    [CHECK_UNVERIFIED] = "the profile's figure is unverified",
	    [CHECK_OTHER_SETTINGS] = "not compared, since the profile's figure is for ",
	};

	if (check->outcome == CHECK_NOT_MEASURED && check->measured.why)
		return check->measured.why;
	return check->outcome == CHECK_DISQUALIFIED ? check->measured.disqualified
	                                            : clauses[check->outcome];
}

void check_describe(const struct check *check, struct check_texts *texts)
{
	const struct figure *measured = &check->measured, *expected = &check->expected->figure;
	char value[LONGEST_FIGURE_TEXT], settings[256] = "", label[64];

	figure_text(value, sizeof value, measured);
	text_format(texts->measured, sizeof texts->measured, "%s%s",
	            measured->state == FINDING_AT_LEAST ? "at least " : "", value);
	figure_text(texts->expected, sizeof texts->expected, expected);
	if (check->outcome == CHECK_OTHER_SETTINGS)
		conditions_format(settings, sizeof settings, &expected->when, &measured->when);
	texts->reason[0] = '\0';
	key_label(label, sizeof label, figure_name(measured).s);
	if (check->outcome != CHECK_MATCHES)
		text_format(texts->reason, sizeof texts->reason,
		            "%s is %s where the profile expects %s: %s%s.", label, texts->measured,
		            texts->expected, why_of(check), settings);
}

static void check_to_json(const struct check *check, struct node row)
{
	static const char *const states[] = {"inconclusive", "absent", "at_least", "likely",
	                                     "measured"};
	const struct expectation *expected = check->expected;
	struct check_texts texts;

	check_describe(check, &texts);
	figure_name_to_json(&check->measured, row);
	conditions_to_json(&check->measured.when, row);
	node_set_text(row, "verdict", verdict_name(check_verdict(check)));
	node_set_bool(row, "compared", check_was_compared(check));
	node_set_text(row, "measured.state", states[check->measured.state]);
	figure_values_to_json(&check->measured, node_object(row, "measured"));
	figure_values_to_json(&expected->figure, node_object(row, "expected"));
	id_changes_to_json(&expected->figure, &check->measured, row);
	if (expected->origin.source)
		node_set_text(row, "expected.source", expected->origin.source);
	node_set_text(row, "measured_text", texts.measured);
	node_set_text(row, "expected_text", texts.expected);
	node_set_text(row, "origin", origin_text(&expected->origin).s);
	if (texts.reason[0])
		node_set_text(row, "reason", texts.reason);
}

static const struct check *check_of(const struct profile_check *all, const struct figure *figure)
{
	for (size_t i = 0; i < all->n_checks; i++)
		if (figure_same_name(&all->checks[i].measured, figure))
			return &all->checks[i];
	return NULL;
}

static void add_skipped_speeds(const struct profile_check *all, struct node judged)
{
	const struct unit_run *run = all->run;
	struct node names = node_array(judged, "skipped_speeds");
	const struct check *example = NULL;
	char list[400] = "", why[400] = "the profile has no figure for them", settings[256] = "";

	for (const struct figure *figure = run->figures; figure < run->figures + run->n_figures;
	     figure++) {
		bool listed = false;
		node_each (name, names)
			listed |= node_text_is(name.value, NULL, figure_name(figure).s);
		if (listed || !figure_type_is_speed(&figure_types[figure->id]))
			continue;
		node_set_text(names, NULL, figure_name(figure).s);
		char label[64];
		key_phrase(label, sizeof label, figure_name(figure).s);
		text_append(list, sizeof list, "%s%s", list[0] ? ", " : "", label);
		example = example ? example : check_of(all, figure);
	}
	if (example && example->outcome == CHECK_OTHER_SETTINGS) {
		conditions_format(settings, sizeof settings, &example->expected->figure.when,
		                  &example->measured.when);
		text_format(why, sizeof why, "the profile's figures are for %s", settings);
	} else if (example) {
		text_copy(why, sizeof why, why_of(example));
	}
	if (all->speeds_expected)
		verdict_add(judged, all->verdict, "No speed was compared. Skipped: %s; %s.", list, why);
	else
		result_note(judged, "No speed was compared. Skipped: %s; %s.", list, why);
}

void profile_check_to_json(const struct profile_check *all, struct node judged)
{
	const struct profile *profile = all->profile;
	const struct unit_run *run = all->run;

	verdict_raise(judged, all->verdict);
	struct node rows = node_array(judged, "checks");
	if (!profile) {
		verdict_add(judged, all->verdict,
		            "There is no profile for %s; name one with --profile, or make one with `sgsmr "
		            "profile learn`.",
		            text_or(run->model, "a log, which names no drive"));
		return;
	}
	if (all->simulated_only)
		verdict_add(judged, all->verdict,
		            "The profile is of simulated drives, and never judges a real one.");
	if (all->wrong_model)
		verdict_add(judged, all->verdict,
		            "The drive is a %s with firmware %s; the profile is for %s%s%s.", run->model,
		            text_or(run->firmware, ""), profile->model,
		            profile->firmware ? " with firmware " : "", text_or(profile->firmware, ""));
	for (size_t i = 0; i < all->n_checks; i++) {
		struct node row = node_object(rows, NULL);
		check_to_json(&all->checks[i], row);
		if (check_objects(&all->checks[i]))
			verdict_add(judged, all->verdict, "%s", node_text(row, "reason", ""));
	}
	if (all->speeds_skipped)
		add_skipped_speeds(all, judged);
	if (all->nothing_compared)
		verdict_add(judged, all->verdict, "The profile has no figure that can judge this %s run%s.",
		            text_or(run->kind, ""),
		            all->n_checks ? " (other settings, or figures that are simulated or unverified)"
		                          : "");
	if (run->unfinished)
		verdict_add(judged, all->verdict, "The run did not finish.");
}
