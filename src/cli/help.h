/* The help texts, on standard output. */
#pragma once

#include "cli/command.h"

void help_print_overview(void);
void help_print_command(const struct cli_command *command);
