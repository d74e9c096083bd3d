/* What a profile adds to a picture. */
#pragma once

#include "result/tree.h"

/*
 * For a `zones` result whose drive has a profile with figures for those settings, adds the band
 * "expected_zones": [{offset, low_rate, high_rate}] and "expected_origin". `folder` may be NULL.
 */
MUST_CHECK int profile_annotate(const char *folder, struct node result, struct error *err);
