/* The table behind the write gate: what each command can do to a drive. */
#pragma once

#include "transport/transport.h"

enum command_class {
	COMMAND_UNLISTED, /* never sent */
	COMMAND_READING,
	COMMAND_SETTING,     /* changes nothing that outlasts a power cycle, or runs a self-test */
	COMMAND_DESTRUCTIVE, /* needs a grant */
};

enum command_class gate_classify(const struct command *command);
