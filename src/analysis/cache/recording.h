/* What a fill says about the way a drive records. */
#pragma once

#include "analysis/cache/cliff.h"
#include "record/record.h"

/* Adds the finding "recording". `fill` is as for workload_conditions(). */
void recording_from_cliff(const struct evidence *evidence, struct node fill,
                          const struct cliff *cliff, struct node result);
