/* The list of commands, and the flags that each one takes. */
#pragma once

#include "cli/command.h"

/* In the order of the help text; NULL past the last. */
const struct cli_command *command_at(size_t index);
/* The command that the first one or two words name; `*n_words` says how many it took. */
MUST_CHECK int command_find(char *const *words, const struct cli_command **command, size_t *n_words,
                            struct error *err);

/* A flag, and the struct in an invocation that it sets. */
struct flag {
	struct option option;
	enum { IN_INVOCATION, IN_SETTINGS, IN_PROBE_SETTINGS, IN_LOG_HINTS } place;
};

enum { MOST_FLAGS = 48 };

/* The command's own flags first, then the shared ones. Returns their count. */
size_t command_flags(const struct cli_command *command, struct flag flags[MOST_FLAGS]);
