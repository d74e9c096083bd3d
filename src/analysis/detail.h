/* What a report draws of a cachemap run besides its findings: every chunk, thinned. */
#pragma once

#include "record/record.h"

/*
 * Adds "detail" to a result that cachemap_analyze() has filled. Its size does not grow with the
 * run. With an `ema_alpha` of 0 the smoothing is a centred mean, which has no lag. A curve is
 * [x, y, x, y...], since a report holds those of all its runs and an object a point is dear.
 *
 *   by_bytes, by_time  {raw, smooth}, curves of rate against bytes or seconds
 *   smoothing          a sentence
 *   cliff_seconds      the time spent writing before the cliff
 *   stalls             [{bytes}]
 *   close_up           {raw: a curve of seconds against chunk, stalls: [{chunk}]}
 *   latency            {before, after}, each {chunks, bins: [{from_seconds, to_seconds, share}]}
 */
MUST_CHECK int detail_add(const struct evidence *evidence, double ema_alpha, struct node result,
                          struct error *err);
