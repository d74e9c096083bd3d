#include "profile/compare.h"

#include <string.h>
#include <strings.h>

#include "api/gather.h"
#include "base/drive_name.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "health/history.h"
#include "profile/library.h"
#include "profile/model_name.h"
#include "result/finding.h"

struct compare_settings {
	bool measure;
};

static const struct option options[] = {
    {"measure", OPTION_FLAG, offsetof(struct compare_settings, measure),
     "also run zones and iops on a named drive; this only reads, and takes minutes"},
    {0},
};

static bool names_a_profile(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (names_a_drive(name) || text_equal(name, "-"))
		return false;
	return (dot && strcasecmp(dot, ".ini") == 0) || (!path_exists(name) && !strchr(name, '/'));
}

/* A side that mixes models has no figure that means anything. */
static int describe_runs(struct node runs, struct node shown, struct error *err)
{
	node_each (run, runs) {
		const char *model = node_text(result_identity(run.value), "model_name", NULL);
		bool simulated = node_bool(run.value, "simulated", false);
		if (run.index && simulated != node_bool(shown, "simulated", false))
			return error_set(err, ERROR_USAGE, "%s mixes simulated and real drives",
			                 node_text(shown, "input", ""));
		if (model && node_has(shown, "model") &&
		    !model_is_same_build(node_text(shown, "model", ""), model))
			return error_set(err, ERROR_USAGE, "%s holds more than one model: %s and %s",
			                 node_text(shown, "input", ""), node_text(shown, "model", ""), model);
		if (model)
			node_set_text(shown, "model", model);
		node_set_bool(shown, "simulated", simulated);
	}
	return 0;
}

static int load_side(const struct invocation *invocation, const char *name,
                     struct compared_side *side, struct node shown, struct error *err)
{
	struct gathering how = {
	    .hints = &invocation->log_hints,
	    .measure_drives = ((const struct compare_settings *)invocation->settings)->measure,
	    .judge_health = true,
	    .observer = invocation->observer,
	};

	node_set_text(shown, "input", name);
	if (!names_a_profile(name))
		return results_gather(name, &how, side->results, err)
		           ? -1
		           : describe_runs(side->results, shown, err);
	if (profile_named(name, invocation->profiles, &side->profile, err))
		return -1;
	node_set_text(shown, "model", side->profile.model);
	node_set_bool(shown, "simulated", side->profile.simulated);
	return 0;
}

/* The health of a side that is one drive, capture or report; missing for any other. */
static struct node only_health(struct node results)
{
	struct node health = {0};

	node_each (result, results) {
		if (!node_text_is(result.value, "kind", "health"))
			continue;
		if (node_has(health, NULL))
			return (struct node){0};
		health = result.value;
	}
	return health;
}

static void compare_health(const struct invocation *invocation, const struct compared_side *a,
                           const struct compared_side *b, struct node result)
{
	struct history_side sides[] = {{only_health(a->results)}, {only_health(b->results)}};
	char models[2][64], lead[512];

	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		const char *name = invocation->operands[i];
		if (!node_has(sides[i].health, NULL))
			return;
		model_token(node_text(sides[i].health, "model_name", ""), models[i], sizeof models[i]);
		sides[i].model_number = models[i];
		sides[i].is_live = names_a_drive(name) && !path_is_folder(name) &&
		                   drive_name_kind(name) != NAME_DUMP && drive_name_kind(name) != NAME_SIM;
	}
	/* A simulated drive has any age that its name gives. After a stored reading, it is today's. */
	sides[1].is_live |= drive_name_kind(invocation->operands[1]) == NAME_SIM &&
	                    drive_name_kind(invocation->operands[0]) != NAME_SIM;
	history_to_json(sides[0], sides[1], result, lead, sizeof lead);
	/* Of one drive, it is no news that its identity is the same. */
	if (!node_has(result, "health.earlier") || node_count(node_get(result, "differences")) ||
	    node_count(node_get(result, "figures")))
		text_append(lead, sizeof lead, " %s", node_text(result, "summary", ""));
	node_set_text(result, "summary", lead);
}

static void note_omissions(struct node runs, struct node result)
{
	node_each (run, runs) {
		if (finding_smr_is_in_doubt(finding_get(run.value, "recording"),
		                            node_bool(run.value, "observations.keeps_data", false)))
			result_note(result,
			            "The drive of %s is probably SMR, but that is not sure enough to compare.",
			            node_text(run.value, "input", ""));
		if (node_has(run.value, "damage"))
			result_note(result, "The run in %s gives no figures, because %s.",
			            node_text(run.value, "run", ""), node_text(run.value, "damage", ""));
	}
}

static int compare(struct invocation *invocation, struct node result, struct error *err)
{
	struct tree *work;

	if (tree_new(&work, err))
		return -1;
	struct compared_side a = {.results = node_array(tree_root(work), "a")};
	struct compared_side b = {.results = node_array(tree_root(work), "b")};
	int rc = -1;
	if (!load_side(invocation, invocation->operands[0], &a, node_object(result, "a"), err) &&
	    !load_side(invocation, invocation->operands[1], &b, node_object(result, "b"), err))
		rc = compare_sides(&a, &b, result, err);
	if (!rc)
		compare_health(invocation, &a, &b, result);
	note_omissions(a.results, result);
	note_omissions(b.results, result);
	node_set_bool(result, "simulated",
	              node_bool(result, "a.simulated", false) ||
	                  node_bool(result, "b.simulated", false));
	profile_cleanup(&a.profile);
	profile_cleanup(&b.profile);
	tree_free(work);
	return rc ? rc : tree_check(result, err);
}

const struct cli_command compare_command = {
    .name = "compare",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "two drives or models side by side, or one drive over time",
    .description = "A and B are drives, runs, logs, captures, smartctl's reports, folders of runs, "
                   "or profiles (a file or a model's name). Shows how identity and capabilities "
                   "differ, and the change from A to B in each figure, marking changes that lie "
                   "inside the noise. Of two readings of one drive, it shows which counts grew.",
    .example = "sgsmr compare sim:WD3000GLFS sim:WD6000HLHX --measure\n"
               "sgsmr compare sim:cmr,hours=100 sim:cmr,hours=900,reallocated=9,crc=400",
    .takes = TAKES_PROFILES | TAKES_LOG_HINTS,
    .options = options,
    .settings_size = sizeof(struct compare_settings),
    .run = compare,
};
