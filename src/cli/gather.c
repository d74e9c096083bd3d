/* What the commands that take many runs share. */
#include "api/gather.h"
#include "cli/command.h"

int cli_gather(const struct invocation *invocation, struct node results, struct error *err)
{
	struct gathering how = {.hints = &invocation->log_hints, .observer = invocation->observer};

	for (size_t i = 0; i < invocation->n_operands; i++)
		if (results_gather(invocation->operands[i], &how, results, err))
			return -1;
	return 0;
}
