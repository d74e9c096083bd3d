/* Learns what to expect of a model from several of its units. */
#pragma once

#include "result/tree.h"

/* What the healthy units of a group from figures_group() have in common. */
struct consensus {
	double centre, low, high;
	double margin;        /* half the 95% interval of the centre */
	size_t n_units;       /* those that it rests on */
	double farthest_kept; /* from the median; a unit beyond this is an outlier */
	double median;
};

/* For a group of quantities. Outlying units are left out, so they do not widen the range. */
MUST_CHECK int group_consensus(struct node group, struct consensus *consensus, struct error *err);
/* For a group of exact figures: the value that most units have, and how many do. */
struct node group_commonest(struct node group, size_t *n_units);

/* Fills `profile` from an array of results of one model. What was left out is noted in `report`. */
MUST_CHECK int profile_learn(struct node results, struct node profile, struct node report,
                             struct error *err);
