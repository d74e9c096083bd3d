/* Reads a command's flags and operands. */
#pragma once

#include "cli/command.h"

/* `words` follow the command's name; the operands among them are moved to the front. */
MUST_CHECK int arguments_parse(char **words, struct invocation *invocation, struct error *err);
void arguments_cleanup(struct invocation *invocation);
