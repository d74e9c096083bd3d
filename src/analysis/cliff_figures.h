/* The figures of a fill that was only a means to another measurement. */
#pragma once

#include "analysis/cache/cliff.h"
#include "result/finding.h"

/* Adds "cache_writes", "rate_before" and "rate_after". The cliff must have come. */
void cliff_figures_add(const struct cliff *cliff, bool clean_start, struct node result);
