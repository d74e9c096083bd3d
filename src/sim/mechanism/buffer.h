/* The volatile cache of writes that go home: answered early, written in the cheapest order. */
#pragma once

#include "sim/mechanism/platter.h"

#define BUFFER_SEGMENTS 32

struct buffer {
	struct platter *platter;
	size_t count;
	uint64_t n_blocks;
	struct segment {
		uint64_t lba, n_blocks;
		double position, ready;
	} segments[BUFFER_SEGMENTS]; /* oldest first */
};

/* Returns the time at which there was room. */
double buffer_add(struct buffer *buffer, uint64_t lba, uint64_t n_blocks, double ready);
/* Writes the segments that the arm would have begun before `until`. */
void buffer_drain(struct buffer *buffer, double until);
struct segment buffer_take(struct buffer *buffer, size_t index);
/* Writes blocks to their home at once, and returns when that ends. */
double buffer_write_through(struct buffer *buffer, uint64_t lba, uint64_t n_blocks, double ready);
