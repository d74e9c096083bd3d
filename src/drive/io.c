#include "drive/io.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "drive/state.h"

/* An SMR drive can stall for over a minute, and an expired timeout resets the link. */
#define IO_TIMEOUT_MS 300000
#define MOST_BLOCKS_PER_COMMAND UINT16_MAX /* in libata, and in the 10-byte commands */

uint32_t drive_io_max_blocks(const struct drive *drive)
{
	const struct identity *identity = &drive->identity;
	uint32_t block_bytes = MAX(identity->block_bytes, 1);
	uint32_t blocks = drive->transport->max_transfer_bytes / block_bytes;
	uint32_t per_physical = MAX(identity->physical_block_bytes / block_bytes, 1);

	blocks = MIN(blocks, MOST_BLOCKS_PER_COMMAND);
	if (identity->max_transfer_blocks)
		blocks = MIN(blocks, identity->max_transfer_blocks);
	return blocks >= per_physical ? blocks - blocks % per_physical : MAX(blocks, 1);
}

unsigned drive_io_max_depth(const struct drive *drive)
{
	return CLAMP(drive->transport->max_depth, 1, TRANSPORT_DEEPEST);
}

int drive_io_begin(struct drive *drive, unsigned depth, uint32_t n_blocks, struct error *err)
{
	if (drive->n_in_flight)
		return error_set(err, ERROR_SYSTEM, "commands are still in flight");
	depth = CLAMP(depth, 1, drive_io_max_depth(drive));
	n_blocks = CLAMP(n_blocks, 1, drive_io_max_blocks(drive));
	if (depth == drive->reserved_depth && n_blocks == drive->reserved_blocks)
		return 0;
	drive->reserved_depth = 0;
	if (drive->transport->ops->reserve(drive->transport, depth,
	                                   n_blocks * drive->identity.block_bytes, err))
		return -1;
	drive->reserved_depth = depth;
	drive->reserved_blocks = n_blocks;
	return 0;
}

static void prepare(const struct drive *drive, struct io *io)
{
	struct command *command = &io->command;
	bool reads = io->op == IO_READ, fua = io->op == IO_WRITE_FUA;

	command->data = NULL;
	command->timeout_ms = IO_TIMEOUT_MS;
	if (io->op == IO_FLUSH) {
		command->cdb = drive->long_flush ? cdb_synchronize_cache16() : cdb_synchronize_cache10();
		command->direction = DATA_NONE;
		command->length_bytes = 0;
		command->payload = (struct payload){0};
		return;
	}
	if (drive->short_transfers)
		command->cdb =
		    reads ? cdb_read10(io->lba, io->n_blocks) : cdb_write10(io->lba, io->n_blocks, fua);
	else
		command->cdb =
		    reads ? cdb_read16(io->lba, io->n_blocks) : cdb_write16(io->lba, io->n_blocks, fua);
	command->direction = reads ? DATA_IN : DATA_OUT;
	command->length_bytes = io->n_blocks * drive->identity.block_bytes;
	command->payload =
	    (struct payload){io->pattern, io->seed, io->lba, drive->identity.block_bytes};
}

static bool fits(const struct drive *drive, const struct io *io)
{
	uint64_t capacity = drive->identity.n_blocks;

	return io->op == IO_FLUSH || (io->n_blocks && io->n_blocks <= drive->reserved_blocks &&
	                              io->lba < capacity && io->n_blocks <= capacity - io->lba);
}

int drive_io_submit(struct drive *drive, struct io *io, struct error *err)
{
	if (drive->n_in_flight >= drive->reserved_depth)
		return error_set(err, ERROR_SYSTEM, "more commands in flight than were prepared for");
	if (!fits(drive, io))
		return error_set(err, ERROR_SYSTEM,
		                 "%" PRIu32 " blocks at LBA %" PRIu64
		                 " do not fit the drive or one command",
		                 io->n_blocks, io->lba);
	/* An untimed command may have met a reset that the caller never saw. */
	if (drive->trust != TRUST_CONFIRMED && !drive->n_in_flight && drive_confirm(drive, err))
		return -1;
	prepare(drive, io);
	return drive_submit(drive, &io->command, err);
}

/* Other qualifiers of "out of range" are a zoned drive's rules, which the host broke. */
static bool is_address_refusal(const struct reply *reply)
{
	struct sense sense;

	return sense_decode(reply->sense, MIN(reply->sense_length, sizeof reply->sense), &sense) &&
	       !sense.ascq;
}

static enum io_status judge(struct drive *drive, const struct command *command,
                            enum outcome outcome)
{
	bool whole = !command->length_bytes || !command->reply.residue_bytes;

	switch (outcome) {
	case OUTCOME_GOOD:
		return whole ? IO_GOOD : IO_FAILED;
	case OUTCOME_RECOVERED:
		return whole ? IO_RECOVERED : IO_FAILED;
	case OUTCOME_RESET:
		return IO_AGAIN;
	case OUTCOME_TIMEOUT:
		return IO_TIMEOUT;
	case OUTCOME_MEDIUM_ERROR:
		return IO_MEDIUM_ERROR;
	case OUTCOME_OUT_OF_RANGE:
		return is_address_refusal(&command->reply) ? IO_REJECTED : IO_FAILED;
	case OUTCOME_UNSUPPORTED:
		if (command->cdb.bytes[0] != SCSI_OP_SYNCHRONIZE_CACHE10)
			return IO_FAILED;
		drive->long_flush = true;
		return IO_AGAIN;
	default:
		return IO_FAILED;
	}
}

struct io *drive_io_reap(struct drive *drive)
{
	enum outcome outcome;
	struct io *io = (struct io *)drive_reap(drive, &outcome); /* the command is its first member */

	if (io)
		io->status = judge(drive, &io->command, outcome);
	return io;
}

int drive_io_recover(struct drive *drive, struct error *err)
{
	return drive_confirm(drive, err);
}

static const char *advice(const struct io *io)
{
	const struct reply *reply = &io->command.reply;

	if (io->status == IO_REJECTED)
		return "; the drive refused an address that it has";
	if (reply->os_error == EPERM || reply->os_error == EACCES)
		return "; run as root";
	if (reply->os_error == ENOMEM || reply->os_error == EINVAL)
		return "; this is a limit of the host, not a fault of the drive";
	if (io->op == IO_WRITE_FUA && reply_outcome(reply) == OUTCOME_UNSUPPORTED)
		return "; this path does not take FUA writes, so use --sync each";
	return "";
}

void drive_io_explain(const struct io *io, struct error *err)
{
	const struct command *command = &io->command;
	enum outcome outcome = reply_outcome(&command->reply);
	char what[80] = "a cache flush", answer[200];

	if (io->op != IO_FLUSH)
		text_format(what, sizeof what, "a %s of %" PRIu32 " blocks at LBA %" PRIu64,
		            io->op == IO_READ ? "read" : "write", io->n_blocks, io->lba);
	if ((outcome == OUTCOME_GOOD || outcome == OUTCOME_RECOVERED) && command->reply.residue_bytes)
		text_format(answer, sizeof answer,
		            "a short transfer, %" PRIu32 " of %" PRIu32 " bytes missing",
		            command->reply.residue_bytes, command->length_bytes);
	else
		reply_describe(&command->reply, answer, sizeof answer);
	error_format(err, ERROR_SYSTEM, "%s failed: %s%s", what, answer, advice(io));
}

int drive_io_untimed(struct drive *drive, struct io *io, struct error *err)
{
	if (!fits(drive, io))
		return error_set(err, ERROR_SYSTEM, "LBA %" PRIu64 " lies outside the drive", io->lba);
	do {
		prepare(drive, io);
		if (drive_execute(drive, &io->command, err))
			return -1;
		io->status = judge(drive, &io->command, reply_outcome(&io->command.reply));
	} while (io->status == IO_AGAIN); /* only once, for the other form of flush */
	return 0;
}
