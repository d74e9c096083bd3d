#include "support/sim_rig.h"

#define TIMEOUT_MS 300000
#define FUA_BIT 0x08

struct transport *rig_open(const char *format, ...)
{
	char spec[1024];
	struct transport *drive;
	va_list arguments;

	va_start(arguments, format);
	text_vformat(spec, sizeof spec, format, arguments);
	va_end(arguments);
	assert_ok(sim_open(spec, &drive, &failure));
	return drive;
}

void rig_close(struct transport *drive)
{
	drive->ops->close(drive);
}

double rig_now(struct transport *drive)
{
	return seconds_from_ns(drive->ops->now_ns(drive));
}

void rig_idle(struct transport *drive, double seconds)
{
	drive->ops->sleep_ns(drive, ns_from_seconds(seconds));
}

struct command rig_reading(uint64_t lba, uint64_t n_blocks)
{
	return (struct command){
	    .cdb = cdb_read16(lba, (uint32_t)n_blocks),
	    .direction = DATA_IN,
	    .length_bytes = (uint32_t)n_blocks * 512,
	    .payload = {PAYLOAD_STAMPED, RIG_SEED, lba, 512},
	    .timeout_ms = TIMEOUT_MS,
	};
}

struct command rig_writing(uint64_t lba, uint64_t n_blocks)
{
	struct command command = rig_reading(lba, n_blocks);

	command.cdb = cdb_write16(lba, (uint32_t)n_blocks, false);
	command.direction = DATA_OUT;
	return command;
}

struct command rig_run(struct transport *drive, struct command command)
{
	drive->ops->submit(drive, &command);
	assert_ptr_equal(drive->ops->reap(drive), &command);
	return command;
}

enum outcome rig_outcome(struct command command)
{
	return reply_outcome(&command.reply);
}

unsigned rig_sense(struct command command)
{
	struct sense sense;

	if (!sense_decode(command.reply.sense, command.reply.sense_length, &sense))
		return 0;
	return (unsigned)(sense.key << 16 | sense.asc << 8 | sense.ascq);
}

static double timed(struct transport *drive, struct command command)
{
	command = rig_run(drive, command);
	assert_int_equal(rig_outcome(command), OUTCOME_GOOD);
	return seconds_from_ns(command.done_ns - command.submit_ns);
}

static double split(struct transport *drive, struct command (*make)(uint64_t, uint64_t),
                    uint64_t lba, uint64_t n_blocks)
{
	uint64_t most = BLOCKS(drive->max_transfer_bytes);
	double seconds = 0;

	for (uint64_t done = 0; done < n_blocks; done += most)
		seconds += timed(drive, make(lba + done, MIN(most, n_blocks - done)));
	return seconds;
}

double rig_read(struct transport *drive, uint64_t lba, uint64_t n_blocks)
{
	return split(drive, rig_reading, lba, n_blocks);
}

double rig_write(struct transport *drive, uint64_t lba, uint64_t n_blocks)
{
	return split(drive, rig_writing, lba, n_blocks);
}

double rig_flush(struct transport *drive)
{
	return timed(drive, (struct command){cdb_synchronize_cache16(), .timeout_ms = TIMEOUT_MS});
}

double rig_read_platter(struct transport *drive, uint64_t lba, uint64_t n_blocks)
{
	struct command command = rig_reading(lba, n_blocks);

	command.cdb.bytes[1] |= FUA_BIT;
	return timed(drive, command);
}
