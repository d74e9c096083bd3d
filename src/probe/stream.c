#include "probe/stream.h"

#include <math.h>

#include "analysis/zones/meter.h"
#include "analysis/zones/points.h"
#include "probe/pump.h"

struct streaming {
	struct session *session;
	const struct stream *stream;
	enum io_op op;
	uint64_t next_lba, end_lba, chunk_blocks;
	bool flush;
	struct stream_meter meter;
	bool disturbed;
};

static bool next_chunk(void *context, struct chunk *chunk)
{
	struct streaming *streaming = context;
	double most_seconds = streaming->stream->most_seconds;

	if (streaming->next_lba >= streaming->end_lba ||
	    (!streaming->flush && most_seconds > 0 &&
	     seconds_from_ns(streaming->meter.total.ns) >= most_seconds))
		return false;
	chunk->op = streaming->op;
	chunk->lba = streaming->next_lba;
	chunk->n_blocks = MIN(streaming->chunk_blocks, streaming->end_lba - chunk->lba);
	chunk->flush = streaming->flush;
	if (chunk->op == IO_WRITE) {
		chunk->pattern = PAYLOAD_STAMPED;
		chunk->seed = session_stamp(streaming->session);
	}
	streaming->next_lba += chunk->n_blocks;
	return true;
}

static void chunk_done(void *context, const struct chunk *chunk)
{
	struct streaming *streaming = context;
	uint32_t block_bytes = drive_identity(session_drive(streaming->session))->block_bytes;

	streaming->disturbed |= chunk->status != SAMPLE_OK;
	meter_add(&streaming->meter, chunk->n_blocks * block_bytes, chunk->submit_ns, chunk->done_ns);
}

static int run_until(struct streaming *streaming, uint64_t end_lba, struct error *err)
{
	struct workload workload = {
	    .depth = streaming->stream->depth,
	    .largest_chunk_blocks = streaming->stream->chunk_blocks,
	    .unrecorded = streaming->stream->unrecorded,
	    .past_medium_errors = true,
	    .context = streaming,
	    .next = next_chunk,
	    .done = chunk_done,
	};

	streaming->end_lba = end_lba;
	return pump_run(streaming->session, &workload, err);
}

/* The flush goes once all else is done, since it covers only finished writes. */
static int write_until(struct streaming *streaming, uint64_t end_lba, struct error *err)
{
	uint64_t chunk_blocks = streaming->chunk_blocks;

	streaming->flush = false;
	streaming->meter = (struct stream_meter){0};
	if (run_until(streaming, end_lba - 1 - (end_lba - streaming->next_lba - 1) % chunk_blocks, err))
		return -1;
	streaming->flush = true;
	return run_until(streaming, MIN(streaming->next_lba + chunk_blocks, end_lba), err);
}

int stream_measure(struct session *session, const struct stream *stream,
                   struct stream_timing *timing, struct error *err)
{
	struct streaming approach = {session, stream, IO_READ, stream->lba, .chunk_blocks = 1};
	struct streaming body = {session, stream, stream->write ? IO_WRITE : IO_READ, stream->lba,
	                         .chunk_blocks = stream->chunk_blocks};
	uint64_t end_lba = stream->lba + stream->n_blocks;
	uint64_t lead_in_blocks = stream->n_blocks / 2 / stream->chunk_blocks * stream->chunk_blocks;

	if (session_phase(session, ZONE_PHASE_APPROACH, err) ||
	    run_until(&approach, stream->lba + 1, err))
		return -1;
	/* A shingled drive caches the start of a stream, and only then writes to its bands. */
	if (stream->write && lead_in_blocks &&
	    (session_phase(session, ZONE_PHASE_LEAD_IN, err) ||
	     write_until(&body, stream->lba + lead_in_blocks, err)))
		return -1;
	body.disturbed = false;
	if (session_phase(session, ZONE_PHASE_STREAM, err) ||
	    (stream->write ? write_until : run_until)(&body, end_lba, err))
		return -1;
	timing->rate = body.disturbed ? NAN : meter_rate(&body.meter, stream->write);
	timing->approach_seconds =
	    approach.disturbed || stream->write ? NAN : seconds_from_ns(approach.meter.total.ns);
	return 0;
}

void observe_medium(struct session *session)
{
	node_set_bool(session_observations(session), "solid_state",
	              drive_identity(session_drive(session))->rotation_rate == 0);
}
