/* A stage's outcome, to and from its part of drive.json. */
#include <stdlib.h>

#include "base/text.h"
#include "health/health_json.h"
#include "profile/check.h"
#include "profile/figures_json.h"
#include "qualify/store/folder.h"
#include "qualify/store/outcome.h"
#include "result/concern_json.h"

void outcome_cleanup(struct stage_outcome *outcome)
{
	free(outcome->reasons);
	free(outcome->speeds);
	free(outcome->checks);
	concerns_cleanup(&outcome->concerns);
}

static struct stage_check check_from_json(struct node stored)
{
	const char *reason = node_text(stored, "reason", "");
	struct figure figure;

	return (struct stage_check){
	    .type = figure_name_from_json(stored, &figure) ? &figure_types[figure.id] : NULL,
	    .verdict = verdict_of(stored),
	    /* The first release stored only the sentence. */
	    .too_low = node_bool(stored, "too_low", text_ends_with(reason, "too low.")),
	    .reason = reason,
	};
}

/* By its name alone, so that a speed that has lost its section is still judged. */
static void add_speed(struct stage_outcome *outcome, struct node stored)
{
	struct speed *speed = &outcome->speeds[outcome->n_speeds];
	bool known = false;

	for (enum section section = 0; section < N_SECTIONS && !known; section++)
		known = figure_find(section_names[section], node_text(stored, "name", ""), &speed->figure);
	figure_values_from_json(stored, &speed->figure);
	text_copy(speed->stage, sizeof speed->stage, outcome->name);
	text_copy(speed->when, sizeof speed->when, node_text(stored, "when", ""));
	outcome->n_speeds += known;
}

static bool speeds_match_profile(const struct stage_outcome *outcome)
{
	bool any = false;

	for (size_t i = 0; i < outcome->n_checks; i++) {
		const struct stage_check *check = &outcome->checks[i];
		if (!check->type || !figure_type_is_speed(check->type))
			continue;
		if (check->verdict != VERDICT_PASS)
			return false;
		any = true;
	}
	return any;
}

static int lists_from_json(struct stage_outcome *outcome, struct error *err)
{
	struct node stored = outcome->stored, reasons = node_get(stored, "reasons");
	struct node speeds = node_get(stored, "speeds"), checks = node_get(stored, "checks");

	outcome->reasons = calloc(stored_count(reasons) + 1, sizeof *outcome->reasons);
	outcome->speeds = calloc(stored_count(speeds) + 1, sizeof *outcome->speeds);
	outcome->checks = calloc(stored_count(checks) + 1, sizeof *outcome->checks);
	if (!outcome->reasons || !outcome->speeds || !outcome->checks)
		return error_no_memory(err);
	node_each (reason, reasons)
		outcome->reasons[outcome->n_reasons++] = node_text(reason.value, NULL, "");
	node_each (speed, speeds)
		add_speed(outcome, speed.value);
	node_each (check, checks)
		outcome->checks[outcome->n_checks++] = check_from_json(check.value);
	node_each (defect, node_get(stored, "defects"))
		outcome->has_block_defects |= !node_text_is(defect.value, "kind", "slow");
	bool vouched = speeds_match_profile(outcome);
	for (size_t i = 0; i < outcome->n_speeds; i++)
		outcome->speeds[i].vouched = vouched;
	concerns_from_json(&outcome->concerns, node_get(stored, "concerns"));
	return concerns_check(&outcome->concerns, err);
}

int outcome_from_json(struct stage_outcome *outcome, struct error *err)
{
	struct stage_outcome old = *outcome;
	struct node stored = outcome->stored;

	*outcome = (struct stage_outcome){
	    .done = node_bool(stored, "done", false),
	    .paused = node_bool(stored, "paused", false),
	    .attempts = node_uint(stored, "attempts", 0),
	    .rested_after = node_uint(stored, "rested_after", 0),
	    .rest_seconds = node_real(stored, "rest_seconds", 0),
	    .has_verdict = node_has(stored, "verdict"),
	    .verdict = verdict_of(stored),
	    .summary = node_text(stored, "summary", ""),
	    .inconclusive = node_bool(stored, "inconclusive", false),
	    .has_defects = node_has(stored, "defects"),
	    .host_starved = node_bool(stored, "host_starved", false),
	    .shared_with_others = node_bool(stored, "shared_with_others", false),
	    .hours_mismatch = node_bool(stored, "power_on_hours_mismatch", false),
	    .link_errors = node_uint(stored, "link_errors", 0),
	    .hidden_bytes = node_uint(stored, "hidden_bytes", 0),
	    .worst_stall_seconds = value_from_json(stored, "worst_stall_seconds"),
	    .earlier_stall_seconds = value_from_json(stored, "earlier_stall_seconds"),
	    .bad_lba = value_from_json(stored, "first_medium_error_lba"),
	    .fragmented = node_bool(stored, "fragmented", false),
	    .coverage = {node_has(stored, "coverage"), node_uint(stored, "coverage.read_bytes", 0),
	                 node_bool(stored, "coverage.capacity_verified", false)},
	    .write_stalls = finding_state(node_get(stored, "write_stalls")),
	    .idle_seconds = node_real(stored, "idle_seconds", 0),
	    .met_no_cliff = finding_state(node_get(stored, "cache_bytes")) == FINDING_AT_LEAST,
	    .recording = recording_named(node_text(stored, "recording.value", NULL)),
	    .recording_state = finding_state(node_get(stored, "recording")),
	    .recording_why = node_text(stored, "recording.why", ""),
	    .speed_unknown =
	        node_has(stored, "speed_unknown") ? node_text(stored, "speed_unknown", "") : NULL,
	    .has_counters = node_has(stored, "counters"),
	    .stored = stored,
	};
	text_copy(outcome->name, sizeof outcome->name, old.name);
	outcome_cleanup(&old);
	health_counters_from_json(&outcome->counters, node_get(stored, "counters"));
	return lists_from_json(outcome, err);
}

void outcome_to_json(const struct stage_outcome *outcome)
{
	struct node out = outcome->stored;

	if (node_type(out) != NODE_OBJECT)
		return;
	if (outcome->attempts)
		node_set_uint(out, "attempts", outcome->attempts);
	if (outcome->paused)
		node_set_bool(out, "paused", true);
	else
		node_remove(out, "paused");
	if (outcome->rest_seconds > 0 || outcome->rested_after)
		node_set_real(out, "rest_seconds", outcome->rest_seconds);
	if (outcome->rested_after)
		node_set_uint(out, "rested_after", outcome->rested_after);
	if (outcome->done)
		node_set_bool(out, "done", true);
}
