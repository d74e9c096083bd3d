#include "api/gather.h"
#include "cli/command.h"
#include "profile/check.h"
#include "profile/figures.h"
#include "profile/library.h"
#include "result/verdict.h"

struct check_settings {
	const char *profile;
};

static const struct option options[] = {
    {"profile", OPTION_TEXT, offsetof(struct check_settings, profile),
     "the profile to use (default: that of each run's model)", .value_name = "FILE|MODEL"},
    {0},
};

static int check_run(struct node profile, struct node run, bool alone, struct node result,
                     struct error *err)
{
	struct node judged = node_object(node_array(result, "runs"), NULL);
	const char *input = node_text(run, "input", "");

	node_set_text(judged, "input", input);
	node_set_copy(judged, "kind", node_get(run, "kind"));
	node_set_copy(judged, "model_name", node_get(result_identity(run), "model_name"));
	node_set_copy(judged, "serial_number", node_get(result_identity(run), "serial_number"));
	node_set_copy(judged, "profile", node_get(profile, "path"));
	if (profile_check(profile, run, judged, err))
		return -1;
	if (node_bool(run, "simulated", false))
		node_set_bool(result, "simulated", true);
	verdict_raise(result, verdict_of(judged));
	node_each (reason, node_get(judged, "reasons"))
		verdict_add(result, verdict_of(judged), "%s%s%s", alone ? "" : input, alone ? "" : ": ",
		            node_text(reason.value, NULL, ""));
	return 0;
}

static int check_all(struct invocation *invocation, struct node work, struct node result,
                     struct error *err)
{
	const char *named = ((const struct check_settings *)invocation->settings)->profile;
	struct node runs = node_array(work, "runs"), profiles = node_array(work, "profiles");

	if (named ? profile_named(named, invocation->profiles, node_object(profiles, NULL), err)
	          : profile_library_load(invocation->profiles, profiles, err))
		return -1;
	if (cli_gather(invocation, runs, err))
		return -1;
	node_set_bool(result, "simulated", false);
	node_each (run, runs) {
		struct node profile = named ? node_at(profiles, 0) : profile_for(profiles, run.value);
		/* A drive's health result holds all the identity that a profile knows. */
		if (!node_text_is(run.value, "kind", "identify") &&
		    check_run(profile, run.value, node_count(runs) == 1, result, err))
			return -1;
	}
	return 0;
}

static int check(struct invocation *invocation, struct node result, struct error *err)
{
	struct tree *work;

	if (tree_new(&work, err))
		return -1;
	int rc = check_all(invocation, tree_root(work), result, err);
	tree_free(work);
	return rc;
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
