/* The tables of a cachemap, short enough to store and plot however long the run was. */
#pragma once

#include "analysis/cache/cliff.h"
#include "result/tree.h"

/* "throughput": bins that keep their slowest and fastest chunk. None straddles the cliff. */
void table_throughput(const struct chunk_series *series, const struct cliff *cliff,
                      struct node result);
/* "stalls": the first few hundred periodic stalls. */
void table_stalls(const struct chunk_series *series, const struct cliff *cliff, struct node result);
