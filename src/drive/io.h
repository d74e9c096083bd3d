/* Timed reads, writes and flushes. Nothing here allocates between drive_io_begin() calls. */
#pragma once

#include "drive/drive.h"

enum io_op { IO_READ, IO_WRITE, IO_WRITE_FUA, IO_FLUSH };

enum io_status {
	IO_GOOD,
	IO_RECOVERED, /* the data is good; the time includes the drive's retries */
	IO_AGAIN,     /* did not run (a reset, a form of flush the drive lacks): send it again */
	IO_MEDIUM_ERROR,
	IO_REJECTED, /* the drive refused an address that it has */
	IO_TIMEOUT,
	IO_FAILED, /* anything else, a short transfer included */
};

/* The caller owns it and leaves it in place from submit until reap. */
struct io {
	struct command command; /* the drive layer's; the times, sense and mismatch are here */
	enum io_op op;
	uint64_t lba;
	uint32_t n_blocks;
	enum payload_pattern pattern; /* what to write, or to expect of a read */
	uint64_t seed;
	enum io_status status;
};

/* The most that one command may move. */
uint32_t drive_io_max_blocks(const struct drive *drive);
/* The most commands in flight that the path allows: 1 without an sg node. */
unsigned drive_io_max_depth(const struct drive *drive);

/* Refuses a locked drive or one with no medium to test; spins a sleeping one up. */
MUST_CHECK int drive_io_wake(struct drive *drive, struct error *err);
/* Gets ready for `depth` commands of up to `n_blocks`. Nothing may be in flight. */
MUST_CHECK int drive_io_begin(struct drive *drive, unsigned depth, uint32_t n_blocks,
                              struct error *err);
/* Fails, with nothing sent, when the gate refuses. */
MUST_CHECK int drive_io_submit(struct drive *drive, struct io *io, struct error *err);
/* NULL when nothing is in flight. */
struct io *drive_io_reap(struct drive *drive);
/*
 * After IO_AGAIN or IO_TIMEOUT, once nothing is in flight: checks that this is still the same
 * drive and sets changed settings again. Until it succeeds, the gate lets no write through.
 */
MUST_CHECK int drive_io_recover(struct drive *drive, struct error *err);
/* One line on a failed command: what it was, where, and what came back. */
void drive_io_explain(const struct io *io, struct error *err);
