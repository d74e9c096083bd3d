/* Rotation speed and the seek curve, from the timings of two kinds of reads. */
#pragma once

#include "record/record.h"

/* Each read lies a few blocks before the last, so it ends just under one turn later. */
#define MECHANICS_PHASE_ROTATION "rotation"
/* Reads go to and fro over each of several distances. */
#define MECHANICS_PHASE_SEEK "seek"
#define MECHANICS_DISTANCES 9
#define MECHANICS_SEEKS 32

/* The distance of step `index`, as a share of the range. */
double mechanics_distance(size_t index);
/* Adds "rpm", "seek_mean_seconds", "seek_full_seconds" and "seek_curve". */
void mechanics_add(const struct evidence *evidence, struct node result);
