#include <math.h>

#include "analysis/disturbance.h"
#include "base/clock.h"
#include "drive/io.h"
#include "probe/session_state.h"
#include "result/finding.h"

#define TICK_NS (200 * NS_PER_MS)
#define RATE_WINDOW_NS (2 * NS_PER_S)
#define IDLE_SLICE_NS NS_PER_S
#define SHORTEST_PAUSE_NS NS_PER_S

const char *const write_cache_names[] = {"as-is", "on", "off", NULL};

struct drive *session_drive(const struct session *session)
{
	return session->drive;
}

bool session_keeps_data(const struct session *session)
{
	return session->measurement->consent.keep_serial != NULL;
}

uint64_t session_seed(const struct session *session)
{
	return session->seed;
}

uint64_t session_stamp(const struct session *session)
{
	return session->stamp;
}

uint64_t session_now_ns(const struct session *session)
{
	return drive_now_ns(session->drive) - session->origin_ns;
}

struct evidence session_evidence(const struct session *session)
{
	return record_evidence(&session->record);
}

struct node session_observations(const struct session *session)
{
	return node_object(tree_root(session->record.header), "observations");
}

struct watch_point session_watch(struct session *session)
{
	monitor_tally(&session->monitor, false);
	return (struct watch_point){session_now_ns(session),
	                            node_uint(session_observations(session), OBSERVED_FOREIGN, 0)};
}

void session_doubt_slowness(struct session *session, struct watch_point since)
{
	struct watch_point now = session_watch(session);

	if (foreign_commands_disturb((double)(now.n_foreign - since.n_foreign),
	                             seconds_from_ns(now.ns - since.ns)))
		node_set_bool(session_observations(session), OBSERVED_DISTURBED_WHEN_SLOW, true);
}

void session_note(struct session *session, const char *text)
{
	result_note(tree_root(session->record.header), "%s", text);
}

static void schedule_interlude(struct session *session)
{
	const struct interlude *interlude = &session->measurement->interlude;

	session->next_interlude_ns =
	    interlude->run ? session_now_ns(session) + ns_from_seconds(interlude->every_seconds)
	                   : UINT64_MAX;
}

void session_start_clock(struct session *session, uint64_t elapsed_ns)
{
	session->origin_ns = drive_now_ns(session->drive) - elapsed_ns;
	session->progress = (struct progress){.activity = "starting", .seconds_left = NAN};
	session->rate_mark = (struct progress_mark){
	    .ns = elapsed_ns, .bytes = session->bytes_read + session->bytes_written};
	schedule_interlude(session);
}

void session_tally(struct session *session)
{
	struct node header = tree_root(session->record.header);

	node_set_real(header, "drive_seconds", seconds_from_ns(session_now_ns(session)));
	node_set_uint(header, "bytes_written", session->bytes_written);
	node_set_uint(header, "bytes_read", session->bytes_read);
	monitor_tally(&session->monitor, false);
}

bool session_checkpoint_due(const struct session *session)
{
	return session->folder.writer && monotonic_ns() - session->saved_wall_ns >= NS_PER_S;
}

int session_checkpoint(struct session *session, struct error *err)
{
	if (!session->folder.writer)
		return 0;
	session_tally(session);
	int rc = run_folder_save(&session->folder, &session->record, (struct node){0}, err);
	session->saved_wall_ns = monotonic_ns();
	if (rc)
		session->unsaved = *err;
	return rc;
}

int session_phase(struct session *session, const char *name, struct error *err)
{
	if (trace_add_phase(&session->record.trace, name, &session->phase, err))
		return -1;
	if (session->folder.writer)
		trace_writer_name_phase(session->folder.writer, session->phase, name);
	return 0;
}

void session_return_to_phase(struct session *session, unsigned phase)
{
	session->phase = phase;
}

int session_check_saved(const struct session *session, struct error *err)
{
	if (!session->unsaved.kind)
		return 0;
	*err = session->unsaved;
	return -1;
}

int session_record(struct session *session, const struct sample *sample, struct error *err)
{
	if (session_check_saved(session, err) || trace_append(&session->record.trace, sample, err))
		return -1;
	return session->folder.writer ? trace_writer_append(session->folder.writer, sample, err) : 0;
}

int session_record_gap(struct session *session, enum sample_op op, uint64_t since_ns,
                       struct error *err)
{
	struct sample gap = {
	    .submit_ns = since_ns,
	    .done_ns = session_now_ns(session),
	    .op = op,
	    .phase = session->phase,
	    .chunk = session->n_chunks[session->phase],
	};

	return session_record(session, &gap, err);
}

void session_progress(struct session *session, const char *activity, double fraction)
{
	session->progress.activity = activity;
	session->progress.fraction = fraction > 0 ? MIN(fraction, 1) : 0;
}

static void estimate_pace(struct session *session, uint64_t now_ns)
{
	struct progress *progress = &session->progress;
	struct progress_mark now = {now_ns, session->bytes_read + session->bytes_written,
	                            progress->fraction};

	if (now.ns - session->rate_mark.ns >= RATE_WINDOW_NS) {
		progress->bytes_per_second = (double)(now.bytes - session->rate_mark.bytes) /
		                             seconds_from_ns(now.ns - session->rate_mark.ns);
		session->rate_mark = now;
	}
	if (!session->first_mark.ns)
		session->first_mark = now;
	progress->seconds_so_far = seconds_from_ns(now.ns);
	double gained = now.fraction - session->first_mark.fraction;
	progress->seconds_left =
	    gained > 0 ? seconds_from_ns(now.ns - session->first_mark.ns) * (1 - now.fraction) / gained
	               : NAN;
}

static int note_any_pause(struct session *session, uint64_t since_ns, struct error *err)
{
	if (session_now_ns(session) - since_ns < SHORTEST_PAUSE_NS)
		return 0;
	return session_record_gap(session, OP_PAUSE, since_ns, err);
}

int session_tick(struct session *session, struct error *err)
{
	uint64_t now_ns = session_now_ns(session);

	session->next_tick_ns = now_ns + TICK_NS;
	estimate_pace(session, now_ns);
	if (!observer_update(&session->measurement->observer, &session->progress))
		return error_set(err, ERROR_INTERRUPTED, "interrupted");
	return 0;
}

int session_interlude(struct session *session, struct error *err)
{
	const struct interlude *interlude = &session->measurement->interlude;
	uint64_t start_ns = session_now_ns(session);

	/* The caller's commands may have met a reset, which closes the gate. */
	if (interlude->run(interlude->context, session->drive, err) ||
	    drive_io_recover(session->drive, err))
		return -1;
	schedule_interlude(session);
	return note_any_pause(session, start_ns, err);
}

int session_idle(struct session *session, double seconds, struct error *err)
{
	uint64_t start_ns = session_now_ns(session), end_ns = start_ns + ns_from_seconds(seconds);
	struct error later;
	int rc = 0;

	monitor_tally(&session->monitor, false);
	session->progress.bytes_per_second = 0;
	session->rate_mark = (struct progress_mark){
	    .ns = start_ns, .bytes = session->bytes_read + session->bytes_written};
	for (uint64_t now_ns = start_ns; !rc && now_ns < end_ns; now_ns = session_now_ns(session)) {
		drive_sleep_ns(session->drive, MIN(end_ns - now_ns, IDLE_SLICE_NS));
		rc = session_tick(session, err);
	}
	monitor_tally(&session->monitor, true);
	schedule_interlude(session);
	return session_record_gap(session, OP_IDLE, start_ns, rc ? &later : err) ? -1 : rc;
}

int session_change_setting(struct session *session, enum drive_setting setting, bool enabled,
                           struct error *err)
{
	struct node header = tree_root(session->record.header);
	const char *name = drive_setting_name(setting);
	bool before;

	if (setting == SETTING_WRITE_CACHE && session->write_cache &&
	    enabled != (session->write_cache == WRITE_CACHE_ON))
		return error_set(err, ERROR_USAGE, "--write-cache keeps it %s",
		                 write_cache_names[session->write_cache]);
	if (drive_setting_get(session->drive, setting, &before, err))
		return -1;
	if (before == enabled)
		return 0;
	if (!node_has(node_get(header, "changed_settings"), name)) {
		node_set_bool(node_object(node_object(header, "changed_settings"), name), "was", before);
		if (session_checkpoint(session, err))
			return -1;
	}
	return drive_setting_change(session->drive, setting, enabled, err);
}
