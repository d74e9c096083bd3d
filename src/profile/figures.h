/*
 * The catalogue's figures as results give them:
 * {section, name, state, value, low, high, why, disqualified, clean_start, when: {...}}.
 */
#pragma once

#include "profile/catalogue.h"

enum { MOST_IDS = 128 };

/* Where a result keeps the drive's identity: under "drive", or at its top. */
struct node result_identity(struct node result);
/* Appends every figure of a result of any kind to the array `out`. */
void figures_collect(struct node result, struct node out);
/* Appends the zone curve's rate at one more percentage of the capacity. */
void figures_add_zone_point(struct node result, uint64_t percent, struct node out);
/* Whether a figure has a value that is the drive's own and can be set against others. */
bool figure_is_sound(struct node figure);
bool figures_same_quantity(struct node a, struct node b);

/*
 * Sorts the sound figures of an array of results into the array `groups`: {section, name, when,
 * units: {ID: figure}}, where "result" in each figure is its result's index. Runs that repeat a
 * drive count once, as the last of them.
 */
MUST_CHECK int figures_group(struct node results, struct node groups, struct error *err);
