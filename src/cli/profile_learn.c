#include "api/gather.h"
#include "base/file.h"
#include "cli/command.h"
#include "profile/learn.h"
#include "profile/profile.h"

struct learn_settings {
	bool force;
};

static const struct option options[] = {
    {"force", OPTION_FLAG, offsetof(struct learn_settings, force), "replace an existing file"},
    {0},
};

static int learn_from(struct invocation *invocation, struct node work, struct node result,
                      struct error *err)
{
	struct node results = node_array(work, "results"), profile = node_object(work, "profile");

	if (cli_gather(invocation, results, err) || profile_learn(results, profile, result, err) ||
	    profile_save(profile, invocation->out, err) || profile_load(invocation->out, result, err))
		return -1;
	profile_add_texts(result);
	node_set_format(result, "summary", "Learnt %zu figures from %zu runs and saved them in %s.",
	                node_count(node_get(result, "figures")), node_count(results), invocation->out);
	return 0;
}

static int learn(struct invocation *invocation, struct node result, struct error *err)
{
	const struct learn_settings *settings = invocation->settings;
	struct tree *work;

	if (!invocation->out)
		return error_set(err, ERROR_USAGE, "name the profile to write with --out FILE.ini");
	if (path_exists(invocation->out) && !settings->force)
		return error_set(err, ERROR_USAGE, "%s exists; --force replaces it", invocation->out);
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
    .description = "Learns a range for each figure from run folders, captures or folders of them. "
                   "A unit that is unlike the others is left out and named, so it does not widen "
                   "the ranges. Use four units or more.",
    .example = "sgsmr profile learn good-units/ --out my-model.ini",
    .takes = TAKES_OUT,
    .out_help = "the profile to write",
    .options = options,
    .settings_size = sizeof(struct learn_settings),
    .run = learn,
};
