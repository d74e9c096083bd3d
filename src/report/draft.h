/* A file that is written to memory first, so that it appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Must not move while it is open. */
struct draft {
	FILE *stream;
	char *bytes; /* ends with a NUL; NULL while nothing is flushed */
	size_t length, capacity;
};

MUST_CHECK int draft_open(struct draft *draft, struct error *err);
/* Releases the draft, whether this fails or not. */
MUST_CHECK int draft_save(struct draft *draft, const char *path, struct error *err);
void draft_discard(struct draft *draft);
