/* The inside of a session, for the pump and measure_run(). Probes use session.h. */
#pragma once

#include "probe/measure.h"
#include "probe/monitor.h"
#include "probe/session.h"
#include "record/run_folder.h"

struct session {
	struct drive *drive;
	const struct measurement *measurement;
	struct record record;
	struct run_folder folder;
	uint64_t seed, stamp;
	enum write_cache write_cache; /* as the user asked, when the run first began */
	uint64_t origin_ns; /* what the transport's clock read, or would have, when the run began */
	uint64_t bytes_read, bytes_written;
	uint64_t longest_unrecorded_ns;
	bool began_writing;
	struct monitor monitor;
	uint64_t saved_wall_ns;
	struct error unsaved; /* why a checkpoint or a sample was not saved; it ends the run */

	unsigned phase;
	uint32_t n_chunks[TRACE_MOST_PHASES];

	struct progress progress;
	struct progress_mark {
		uint64_t ns, bytes;
		double fraction;
	} first_mark, rate_mark;
	uint64_t next_tick_ns, next_interlude_ns;
};

/* Starts the clock at `elapsed_ns`, which is above zero for a resumed run. */
void session_start_clock(struct session *session, uint64_t elapsed_ns);
/* Brings the header's totals up to date. */
void session_tally(struct session *session);
/* Fails if a checkpoint or a sample could not be saved. */
MUST_CHECK int session_check_saved(const struct session *session, struct error *err);
/* Adds a sample to the record and its folder. */
MUST_CHECK int session_record(struct session *session, const struct sample *sample,
                              struct error *err);
/* Records that the drive was left alone since then. */
MUST_CHECK int session_record_gap(struct session *session, enum sample_op op, uint64_t since_ns,
                                  struct error *err);
/* Reports progress; fails when the observer cancels the run. */
MUST_CHECK int session_tick(struct session *session, struct error *err);
/* With nothing in flight. */
MUST_CHECK int session_interlude(struct session *session, struct error *err);
