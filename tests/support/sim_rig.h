/* Bare commands to a simulated drive with 512-byte blocks, with no drive layer in between. */
#pragma once

#include "base/text.h"
#include "sim/sim.h"
#include "sim/truth.h"
#include "support/unit.h"

#define BLOCKS(bytes) ((uint64_t)(bytes) / 512)
#define RIG_SEED 7

#define assert_sense(command, key, asc, ascq)                                                      \
	assert_int_equal(rig_sense(command), (key) << 16 | (asc) << 8 | (ascq))
#define assert_between(value, low, high)                                                           \
	check_near(value, ((low) + (high)) / 2.0, ((high) - (low)) / (double)((low) + (high)),         \
	           __FILE__, __LINE__)

struct transport *rig_open(const char *format, ...) PRINTF_LIKE(1, 2);
void rig_close(struct transport *drive);
double rig_now(struct transport *drive);
void rig_idle(struct transport *drive, double seconds);

/* Commands whose payload is stamped with RIG_SEED. */
struct command rig_reading(uint64_t lba, uint64_t n_blocks);
struct command rig_writing(uint64_t lba, uint64_t n_blocks);
struct command rig_run(struct transport *drive, struct command command);
enum outcome rig_outcome(struct command command);
unsigned rig_sense(struct command command);

/* These must succeed, split as needed, and return the seconds taken. */
double rig_read(struct transport *drive, uint64_t lba, uint64_t n_blocks);
double rig_write(struct transport *drive, uint64_t lba, uint64_t n_blocks);
double rig_flush(struct transport *drive);
/* A read that look-ahead neither serves nor follows. */
double rig_read_platter(struct transport *drive, uint64_t lba, uint64_t n_blocks);
