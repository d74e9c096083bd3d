/* Brings a drive and its path to where timed I/O can begin. */
#include <errno.h>

#include "base/rng.h"
#include "base/text.h"
#include "drive/state.h"

#define LONGEST_SPIN_UP_SECONDS 120
#define SMALLEST_TRANSFER_LIMIT (16 * KIB)
#define LARGEST_BLOCK_BYTES (64 * KIB)

enum { ASC_NOT_READY = 0x04, ASCQ_BECOMING_READY = 0x01, ASCQ_NEEDS_START = 0x02 };

static int check_testable(const struct drive *drive, struct error *err)
{
	const struct identity *identity = &drive->identity;
	const char *name = drive->transport->name;

	if (text_equal(drive->transport->kind, "dump"))
		return error_set(err, ERROR_USAGE, "%s holds saved replies, which cannot be measured",
		                 name);
	if (identity->locked)
		return error_set(err, ERROR_SYSTEM,
		                 "%s is locked by ATA security; unlock it first (sgsmr tries no password)",
		                 name);
	if (!identity->n_blocks || !identity->block_bytes)
		return error_set(err, ERROR_SYSTEM,
		                 "%s reports no capacity, so there is nothing to test%s%s", name,
		                 identity->capacity_problem[0] ? ": " : "", identity->capacity_problem);
	if (identity->block_bytes > LARGEST_BLOCK_BYTES)
		return error_set(err, ERROR_SYSTEM, "%s reports blocks of %u bytes, which no disk has",
		                 name, identity->block_bytes);
	return 0;
}

static int wait_until_ready(struct drive *drive, struct error *err)
{
	struct command test = {.cdb = cdb_test_unit_ready()};
	struct command start = {.cdb = cdb_start_unit(), .timeout_ms = LONGEST_SPIN_UP_SECONDS * 1000};
	bool started = false;

	for (int second = 0; second < LONGEST_SPIN_UP_SECONDS; second++) {
		struct sense sense;
		if (drive_execute(drive, &test, err))
			return -1;
		if (reply_outcome(&test.reply) != OUTCOME_NOT_READY)
			return 0;
		if (!sense_decode(test.reply.sense, test.reply.sense_length, &sense) ||
		    sense.asc != ASC_NOT_READY)
			break;
		if (sense.ascq == ASCQ_NEEDS_START && !started) {
			started = true;
			if (drive_execute(drive, &start, err))
				return -1;
		} else if (sense.ascq == ASCQ_BECOMING_READY) {
			drive_sleep_ns(drive, NS_PER_S);
		} else {
			break;
		}
	}
	return drive_blame(&test, "the drive does not become ready", err);
}

/* Returns whether the path has another way of reading to try. */
static bool adapt_to_refusal(struct drive *drive, const struct command *command)
{
	int os_error = command->reply.os_error;

	if (os_error == ENOMEM || os_error == EINVAL || os_error == EIO) {
		if (command->length_bytes <= SMALLEST_TRANSFER_LIMIT ||
		    command->length_bytes == drive->identity.block_bytes)
			return false;
		uint32_t limit = SMALLEST_TRANSFER_LIMIT;
		while (2 * limit < command->length_bytes)
			limit *= 2;
		drive->transport->max_transfer_bytes = limit;
		return true;
	}
	if (reply_outcome(&command->reply) != OUTCOME_UNSUPPORTED || drive->short_transfers ||
	    drive->identity.n_blocks > UINT32_MAX)
		return false;
	drive->short_transfers = true;
	return true;
}

/*
 * One read of the largest size, from a place that is unlikely to be cached: it spins the drive
 * up, and shows a host that takes less than it advertises.
 */
static int read_somewhere(struct drive *drive, struct io *io, struct error *err)
{
	uint64_t capacity = drive->identity.n_blocks;
	uint32_t n_blocks = MIN(drive_io_max_blocks(drive), capacity);
	uint64_t place = rng_mix(drive_now_ns(drive) + 1) % (capacity / n_blocks);

	*io = (struct io){.op = IO_READ, .lba = place * n_blocks, .n_blocks = n_blocks};
	return drive_io_begin(drive, 1, n_blocks, err) || drive_io_untimed(drive, io, err) ? -1 : 0;
}

int drive_io_wake(struct drive *drive, struct error *err)
{
	struct io io;

	if (check_testable(drive, err) || wait_until_ready(drive, err))
		return -1;
	do {
		if (read_somewhere(drive, &io, err))
			return -1;
	} while (adapt_to_refusal(drive, &io.command));

	/* A bad block or an unwritten zone under this read is for the measurement to find. */
	enum outcome outcome = reply_outcome(&io.command.reply);
	if (io.status != IO_FAILED || outcome == OUTCOME_OUT_OF_RANGE)
		return 0;
	drive_io_explain(&io, err);
	return -1;
}
