/* The person at the terminal: progress on standard error, signals, and the consent prompt. */
#pragma once

#include "cli/command.h"

/* Catches the stop signals and fills the invocation's observer and prompt. */
void terminal_attach(struct invocation *invocation);
/* Takes the progress bar away, before anything else is printed. */
void terminal_clear_progress(void);
