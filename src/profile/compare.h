/* Two drives or models side by side. */
#pragma once

#include "result/tree.h"

/*
 * Each side holds "results", an array, or a "profile". Adds "differences": [{name, a, b, added,
 * removed}] for identity and capabilities, "figures": [{name, when, a, b, change_percent,
 * within_noise}] for what both measured under the same settings, and "summary".
 */
MUST_CHECK int compare_sides(struct node a, struct node b, struct node result, struct error *err);
