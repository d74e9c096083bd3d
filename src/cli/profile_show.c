#include "cli/command.h"
#include "profile/library.h"
#include "profile/profile.h"

static int show(struct invocation *invocation, struct node result, struct error *err)
{
	if (profile_named(invocation->operands[0], invocation->profiles, result, err))
		return -1;
	profile_add_texts(result);
	return 0;
}

const struct cli_command profile_show_command = {
    .name = "profile show",
    .operands = "MODEL|FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "what a model should do, and who says so",
    .description = "Shows each figure of a profile with its range, the settings that it holds for "
                   "and its origin. Given a file, it also checks that file's syntax.",
    .example = "sgsmr profile show ST8000AS0002",
    .takes = TAKES_PROFILES,
    .run = show,
};
