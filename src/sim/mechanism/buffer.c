#include "sim/mechanism/buffer.h"

#include <math.h>
#include <string.h>

/* The firmware waits this long for the next part of a stream, or a flush. */
#define GATHER_SECONDS 0.5e-3
#define SEGMENT_BYTES (2 * MIB)

double buffer_write_through(struct buffer *buffer, uint64_t lba, uint64_t n_blocks, double ready)
{
	struct platter *platter = buffer->platter;
	const struct figures *figures = platter->figures;
	uint64_t per_physical = figures->physical_block_bytes / figures->block_bytes;
	struct place place = platter_place(platter, lba, n_blocks);

	/* Part of a physical block cannot be written without reading the rest. */
	if (lba % per_physical || n_blocks % per_physical)
		ready = platter_read(platter, place, ready, false);
	return platter_write(platter, place, ready);
}

struct segment buffer_take(struct buffer *buffer, size_t index)
{
	struct segment segment = buffer->segments[index];

	buffer->count--;
	buffer->n_blocks -= segment.n_blocks;
	memmove(&buffer->segments[index], &buffer->segments[index + 1],
	        (buffer->count - index) * sizeof segment);
	return segment;
}

static void write_nearest(struct buffer *buffer)
{
	double start = MAX(buffer->platter->free_at, buffer->segments[0].ready), least = INFINITY;
	size_t best = 0;

	for (size_t i = 0; i < buffer->count && buffer->segments[i].ready <= start; i++) {
		double wait =
		    platter_reach_seconds(buffer->platter, buffer->segments[i].position, start, true);
		if (wait < least) {
			least = wait;
			best = i;
		}
		if (least < GATHER_SECONDS)
			break;
	}
	struct segment segment = buffer_take(buffer, best);
	buffer_write_through(buffer, segment.lba, segment.n_blocks, start);
}

void buffer_drain(struct buffer *buffer, double until)
{
	while (buffer->count &&
	       MAX(buffer->platter->free_at, buffer->segments[0].ready + GATHER_SECONDS) < until)
		write_nearest(buffer);
}

double buffer_add(struct buffer *buffer, uint64_t lba, uint64_t n_blocks, double ready)
{
	const struct figures *figures = buffer->platter->figures;

	while (buffer->count == BUFFER_SEGMENTS ||
	       (buffer->count &&
	        (buffer->n_blocks + n_blocks) * figures->block_bytes > figures->buffer_bytes)) {
		/* A segment's room is free from when the arm turns to it. */
		ready = MAX(ready, buffer->platter->free_at);
		write_nearest(buffer);
	}
	struct segment *last = &buffer->segments[buffer->count ? buffer->count - 1 : 0];
	if (buffer->count && last->lba + last->n_blocks == lba &&
	    last->n_blocks * figures->block_bytes < SEGMENT_BYTES) {
		last->n_blocks += n_blocks;
		last->ready = ready;
	} else {
		buffer->segments[buffer->count++] =
		    (struct segment){lba, n_blocks, platter_place(buffer->platter, lba, 0).position, ready};
	}
	buffer->n_blocks += n_blocks;
	return ready;
}
