/* A short list of distinct phrases, such as a disk's users. It never allocates. */
#pragma once

#include <stddef.h>

#include "base/macros.h"

struct remarks {
	size_t count;
	char items[16][160];
};

/* Leaves out a repeat. In a full list, the last phrase becomes "and more". */
void remarks_add(struct remarks *remarks, const char *format, ...) PRINTF_LIKE(2, 3);
void remarks_merge(struct remarks *remarks, const struct remarks *from);
/* Joins them with "; ". */
void remarks_join(const struct remarks *remarks, char *out, size_t size);
