#include "api/gather.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/profile_learn_table.h"
#include "profile/learn.h"
#include "profile/profile_ini.h"
#include "profile/profile_json.h"

struct learn_settings {
	bool force, table;
	const char *source;
};

static const struct option options[] = {
    {"force", OPTION_FLAG, offsetof(struct learn_settings, force), "replace an existing file"},
    {"table", OPTION_FLAG, offsetof(struct learn_settings, table),
     "write a table of what drives of any models report, in place of a profile"},
    {"source", OPTION_TEXT, offsetof(struct learn_settings, source),
     "with --table, whom to credit for the reports", .value_name = "TEXT"},
    {0},
};

static int learn_from(struct invocation *invocation, struct node work, struct node result,
                      struct error *err)
{
	struct node results = node_array(work, "results");
	struct unit_runs runs = {0};
	struct profile learnt = {0}, saved = {0};
	bool failed =
	    cli_gather(invocation, results, (struct node){0}, err) ||
	    unit_runs_from_json(results, &runs, err) || profile_learn(&runs, &learnt, result, err) ||
	    profile_save(&learnt, invocation->out, err) || profile_load(invocation->out, &saved, err);

	if (!failed) {
		size_t n_used = 0;
		/* A report or a capture gives several results, one after the other. */
		for (size_t i = 0; i < runs.count; i++)
			n_used += !runs.items[i].unfinished &&
			          !(i && text_equal(runs.items[i].input, runs.items[i - 1].input));
		profile_show_to_json(&saved, result);
		node_set_format(result, "summary",
		                "Learnt %zu figures from %zu runs or reports and saved them in %s.",
		                saved.n_expected, n_used, invocation->out);
	}
	profile_cleanup(&saved);
	profile_cleanup(&learnt);
	unit_runs_cleanup(&runs);
	return failed ? -1 : 0;
}

static int learn(struct invocation *invocation, struct node result, struct error *err)
{
	const struct learn_settings *settings = invocation->settings;
	struct tree *work;

	if (!invocation->out)
		return error_set(err, ERROR_USAGE, "name the profile to write with --out FILE.ini");
	if (path_exists(invocation->out) && !settings->force)
		return error_set(err, ERROR_USAGE, "%s exists; --force replaces it", invocation->out);
	if (settings->source && !settings->table)
		return error_set(err, ERROR_USAGE, "--source goes with --table");
	if (settings->table)
		return learn_table(invocation, settings->source, result, err);
	if (tree_new(&work, err))
		return -1;
	int rc = learn_from(invocation, tree_root(work), result, err);
	tree_free(work);
	return rc;
}

const struct cli_command profile_learn_command = {
    .name = "profile learn",
    .operands = "RUN...",
    .min_operands = 1,
    .max_operands = GATHER_MOST_RESULTS,
    .summary = "make a profile from several units of one model",
    .description = "Learns a range for each figure from run folders, captures, smartctl's reports "
                   "or folders of them. "
                   "A unit that is unlike the others is left out and named, so it does not widen "
                   "the ranges. Use four units or more.",
    .example = "sgsmr profile learn good-units/ --out my-model.ini",
    .takes = TAKES_OUT,
    .out_help = "the profile to write",
    .options = options,
    .settings_size = sizeof(struct learn_settings),
    .run = learn,
};
