#include "probe/marks.h"

#include "probe/baseline.h"
#include "probe/pump.h"

#define BUFFER_BYTES (256 * MIB)
#define PROGRESS_SLICES 16

uint64_t mark_blocks(const struct drive *drive)
{
	return 3 * (uint64_t)small_transfer_blocks(drive);
}

/* Twice as many small transfers as there are marks. */
struct halves {
	struct session *session;
	const uint64_t *lbas;
	size_t count, n_sent;
	uint32_t n_blocks;
};

/*
 * The second halves go backwards: read in order, each then lies behind all that was read of the log
 * before it, where no look-ahead goes. The first halves are shuffled, or the turning platter could
 * bring every second half just in time.
 */
static bool next_write(void *context, struct chunk *chunk)
{
	struct halves *halves = context;
	size_t index = halves->n_sent++, count = halves->count;

	if (index >= 2 * count)
		return false;
	chunk->op = IO_WRITE;
	chunk->lba = index < count ? halves->lbas[count - 1 - index] + halves->n_blocks
	                           : halves->lbas[rng_permuted(index - count, count, halves->lbas[0])];
	chunk->n_blocks = halves->n_blocks;
	chunk->flush = (index + 1) % count == 0;
	chunk->pattern = PAYLOAD_STAMPED;
	chunk->seed = session_stamp(halves->session);
	return true;
}

static bool next_read(void *context, struct chunk *chunk)
{
	struct halves *halves = context;
	size_t index = halves->n_sent++;

	if (index >= 2 * halves->count)
		return false;
	chunk->op = IO_READ;
	chunk->lba = halves->lbas[index / 2] + index % 2 * halves->n_blocks;
	chunk->n_blocks = halves->n_blocks;
	return true;
}

static int run_halves(struct halves halves, const char *phase,
                      bool (*next)(void *context, struct chunk *chunk), struct error *err)
{
	halves.n_blocks = small_transfer_blocks(session_drive(halves.session));
	struct workload workload = {.depth = 1,
	                            .largest_chunk_blocks = halves.n_blocks,
	                            .past_medium_errors = next == next_read,
	                            .context = &halves,
	                            .next = next};

	return session_phase(halves.session, phase, err) ? -1
	                                                 : pump_run(halves.session, &workload, err);
}

int marks_plant(struct session *session, const uint64_t *lbas, size_t count, struct error *err)
{
	return run_halves((struct halves){session, lbas, count}, "mark", next_write, err);
}

int marks_read(struct session *session, const char *phase, const uint64_t *lbas, size_t count,
               struct error *err)
{
	return run_halves((struct halves){session, lbas, count}, phase, next_read, err);
}

int buffer_evict(struct session *session, struct error *err)
{
	const struct identity *identity = drive_identity(session_drive(session));
	uint64_t n_blocks = MIN(BUFFER_BYTES / identity->block_bytes, identity->n_blocks / 4 + 1);
	/* Away from the regions of probe/survey.h, which the read would bring in. */
	uint64_t lba = identity->n_blocks / 8;
	struct chunk chunk = {.op = IO_READ,
	                      .lba = lba - lba % small_transfer_blocks(session_drive(session)),
	                      .n_blocks = n_blocks};

	return session_phase(session, "evict", err) ? -1 : pump_one(session, &chunk, err);
}

int marks_idle(struct session *session, uint64_t lba, double seconds,
               const struct progress_range *progress, struct error *err)
{
	uint32_t n_blocks = small_transfer_blocks(session_drive(session));
	struct chunk chunk = {.op = IO_WRITE,
	                      .lba = lba + 2 * (uint64_t)n_blocks,
	                      .n_blocks = n_blocks,
	                      .flush = true,
	                      .pattern = PAYLOAD_STAMPED,
	                      .seed = session_stamp(session)};

	if (session_phase(session, "mark", err) || pump_one(session, &chunk, err) ||
	    session_checkpoint(session, err))
		return -1;
	int n_slices = progress ? PROGRESS_SLICES : 1;
	for (int slice = 0; slice < n_slices; slice++) {
		if (progress)
			session_progress(session, "idling",
			                 progress->from + (progress->to - progress->from) * slice / n_slices);
		if (session_idle(session, seconds / n_slices, err))
			return -1;
	}
	return buffer_evict(session, err);
}
