/* What the commands that take many runs share. */
#include "api/gather.h"
#include "cli/command.h"

void cli_say_left_out(const void *invocation, const char *name, const char *why)
{
	cli_say(invocation, "Left out %s: %s.", name, why);
}

int cli_gather(const struct invocation *invocation, struct node results, struct node judged,
               struct error *err)
{
	struct gathering how = {.hints = &invocation->log_hints,
	                        .observer = invocation->observer,
	                        .on_left_out = cli_say_left_out,
	                        .context = invocation,
	                        .judged = judged};

	for (size_t i = 0; i < invocation->n_operands; i++)
		if (results_gather(invocation->operands[i], &how, results, err))
			return -1;
	return 0;
}
