#include <stdlib.h>

#include "api/gather.h"
#include "cli/command.h"
#include "profile/check_json.h"
#include "profile/library.h"
#include "result/finding.h"

struct check_settings {
	const char *profile;
};

static const struct option options[] = {
    {"profile", OPTION_TEXT, offsetof(struct check_settings, profile),
     "the profile to use (default: that of each run's model)", .value_name = "FILE|MODEL"},
    {0},
};

static void add_run(const struct profile_check *all, struct node run, bool alone,
                    struct node result)
{
	struct node judged = node_object(node_array(result, "runs"), NULL);
	const char *input = node_text(run, "input", "");

	node_set_text(judged, "input", input);
	node_set_copy(judged, "kind", node_get(run, "kind"));
	node_set_copy(judged, "model_name", node_get(result_identity(run), "model_name"));
	node_set_copy(judged, "serial_number", node_get(result_identity(run), "serial_number"));
	if (all->profile)
		node_set_text(judged, "profile", all->profile->path);
	profile_check_to_json(all, judged);
	if (all->run->simulated)
		node_set_bool(result, "simulated", true);
	verdict_raise(result, all->verdict);
	node_each (reason, node_get(judged, "reasons"))
		verdict_add(result, all->verdict, "%s%s%s", alone ? "" : input, alone ? "" : ": ",
		            node_text(reason.value, NULL, ""));
	node_each (note, node_get(judged, "notes"))
		result_note(result, "%s%s%s", alone ? "" : input, alone ? "" : ": ",
		            node_text(note.value, NULL, ""));
}

/* A `named` profile judges every run. Where that is NULL, each has its own in the library. */
static int check_each(const struct profile *named, const struct profiles *library,
                      const struct unit_runs *runs, struct profile_check *checks, struct error *err)
{
	for (size_t i = 0; i < runs->count; i++) {
		const struct unit_run *run = &runs->items[i];
		if (profile_check(named ? named
		                        : profiles_find(library, run->model, run->firmware, run->simulated),
		                  run, &checks[i], err))
			return -1;
	}
	return profile_checks_demand_speed(checks, runs->count, err);
}

static int check_runs(const struct profile *named, const struct profiles *library,
                      struct node results, struct node result, struct error *err)
{
	struct profile_check *checks = calloc(node_count(results) + 1, sizeof *checks);
	struct unit_runs runs = {0};

	node_set_bool(result, "simulated", false);
	if (!checks)
		return error_no_memory(err);
	bool failed =
	    unit_runs_from_json(results, &runs, err) || check_each(named, library, &runs, checks, err);
	node_each (each, results) {
		/* A drive's health result holds all the identity that a profile knows. */
		if (!failed && !node_text_is(each.value, "kind", "identify"))
			add_run(&checks[each.index], each.value, node_count(results) == 1, result);
		free(checks[each.index].checks);
	}
	free(checks);
	unit_runs_cleanup(&runs);
	return failed ? -1 : 0;
}

static int check(struct invocation *invocation, struct node result, struct error *err)
{
	const char *name = ((const struct check_settings *)invocation->settings)->profile;
	struct profile named = {0};
	struct profiles library = {0};
	struct tree *work;

	if (tree_new(&work, err))
		return -1;
	struct node runs = node_array(tree_root(work), "runs");
	bool failed = (name ? profile_named(name, invocation->profiles, &named, err)
	                    : profiles_load(invocation->profiles, &library, err)) ||
	              cli_gather(invocation, runs, result, err) ||
	              check_runs(name ? &named : NULL, &library, runs, result, err);
	profile_cleanup(&named);
	profiles_cleanup(&library);
	tree_free(work);
	return failed ? -1 : 0;
}

const struct cli_command profile_check_command = {
    .name = "profile check",
    .operands = "RUN...",
    .min_operands = 1,
    .max_operands = GATHER_MOST_RESULTS,
    .summary = "is this unit what its model should be?",
    .description =
        "Holds runs, logs, captures or folders of them against a profile: pass, fail or "
        "inconclusive for each figure. Figures are compared only when they were measured "
        "under the same settings.",
    .example = "sgsmr profile check sgsmr-runs/ --profile my-model.ini",
    .takes = TAKES_PROFILES | TAKES_LOG_HINTS,
    .options = options,
    .settings_size = sizeof(struct check_settings),
    .run = check,
};
