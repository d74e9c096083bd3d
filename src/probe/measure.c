#include "probe/measure.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "analysis/commands.h"
#include "base/rng.h"
#include "base/text.h"
#include "drive/io.h"
#include "health/declaration.h"
#include "identity/host_json.h"
#include "identity/identity_json.h"
#include "probe/conditions.h"
#include "probe/resume.h"
#include "result/finding.h"
#include "result/settings.h"
#include "safety/claim_json.h"

enum { WAKING_COMMANDS = 3 };

static int make_plan(const struct session *session, struct probe_plan *plan, struct error *err)
{
	const struct measurement *measurement = session->measurement;
	const struct identity *identity = drive_identity(session->drive);

	*plan = (struct probe_plan){.kind = measurement->probe->name,
	                            .keeps_data = session_keeps_data(session)};
	if (consent_check(&measurement->consent, err))
		return -1;
	if (plan->keeps_data && !measurement->probe->can_keep_data)
		return error_set(err, ERROR_USAGE, "%s does not take --keep-data",
		                 measurement->probe->name);
	if (drive_io_check(session->drive, err) ||
	    (plan->keeps_data && drive_check_keepable(session->drive, err)))
		return -1;
	if (identity->n_blocks > TRACE_LBA_LIMIT)
		return error_set(err, ERROR_SYSTEM, "%s reports no usable capacity",
		                 drive_transport(session->drive)->name);
	if (measurement->probe->plan(measurement->settings, session->drive,
	                             consent_serial(&measurement->consent) != NULL, plan, err))
		return -1;
	if (session->write_cache && !plan->writes)
		return error_set(err, ERROR_USAGE,
		                 "--write-cache is for runs that write, and this one only reads");
	if (plan->needs_random_writes && identity->declared == RECORDING_HOST_MANAGED)
		return error_set(
		    err, ERROR_REFUSED,
		    "this drive declares itself host-managed SMR: it rejects random writes and "
		    "hides no cache to measure; tests that only read work");
	return 0;
}

static void describe_run(struct session *session, const struct probe_plan *plan)
{
	const struct measurement *measurement = session->measurement;
	struct node header = tree_root(session->record.header);

	node_set_text(header, "kind", plan->kind);
	node_set_bool(header, "simulated", drive_transport(session->drive)->simulated);
	node_set_uint(header, "seed", session->seed);
	node_set_text(header, "drive_name", drive_transport(session->drive)->name);
	identity_describe(drive_identity(session->drive), node_object(header, "drive"));
	drive_describe_host(session->drive, node_object(header, "host"));
	settings_store(measurement->probe->options, measurement->settings,
	               node_object(header, "settings"));
	if (session->write_cache)
		node_set_bool(header, "settings.write_cache", session->write_cache == WRITE_CACHE_ON);
	if (measurement->probe->describe)
		measurement->probe->describe(measurement->settings, session->drive,
		                             node_get(header, "settings"));
}

static int dry_run(struct session *session, const struct probe_plan *plan, struct node result,
                   struct error *err)
{
	const struct consent *consent = &session->measurement->consent;

	record_describe(&session->record, result);
	node_set_bool(result, "dry_run", true);
	struct node out = node_object(result, "plan");
	node_set_bool(out, "writes", plan->writes);
	node_set_uint(out, "offset_bytes", plan->offset_bytes);
	node_set_uint(out, "span_bytes", plan->span_bytes);
	node_set_uint(out, "most_bytes", plan->most_bytes);
	node_set_real(out, "expected_seconds", plan->expected_seconds);
	struct claim_preview preview = {0};
	if (plan->writes && drive_claim_preview(session->drive, consent, &preview, err))
		return -1;
	if (plan->keeps_data && !preview.refusal.kind &&
	    !conditions_check_health(session, &preview.refusal))
		preview.refusal.kind = ERROR_NONE;
	if (plan->writes)
		claim_preview_to_json(&preview, out);
	if (plan->keeps_data)
		node_set_bool(out, "keeps_data", true);
	if (consent_serial(consent) && preview.refusal.kind)
		return error_set(err, ERROR_REFUSED, "%s", preview.refusal.text);
	return tree_check(tree_root(session->record.header), err) ? -1 : tree_check(result, err);
}

static int begin_afresh(struct session *session, const struct probe_plan *plan, struct error *err)
{
	const struct measurement *measurement = session->measurement;
	struct node header = tree_root(session->record.header);
	char text[300];
	struct timespec now;
	struct tm fields;

	clock_gettime(CLOCK_REALTIME, &now);
	strftime(text, sizeof text, RUN_TIME_FORMAT, gmtime_r(&now.tv_sec, &fields));
	node_set_text(header, "started_at", text);
	node_set_text(header, "sgsmr_version", SGSMR_VERSION);
	/* Data left by an earlier run must not pass for this one's. 53 bits survive any JSON reader. */
	uint64_t moment = (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
	session->stamp = rng_mix(moment + rng_mix((uint64_t)getpid())) >> 11;
	node_set_uint(header, "stamp", session->stamp);
	session->record.trace.block_bytes = drive_identity(session->drive)->block_bytes;
	if (conditions_observe(session, err))
		return -1;
	session_start_clock(session, 0);
	text_format(text, sizeof text, "%s-%s", plan->kind, drive_identity(session->drive)->serial);
	if (measurement->unsaved)
		return 0;
	return run_folder_create(measurement->folder, text, &session->folder, err);
}

static int wake(struct session *session, struct error *err)
{
	struct drive *drive = session->drive;
	uint64_t start_ns = drive_now_ns(drive), n_before = drive_counts(drive).n_commands;

	if (drive_io_wake(drive, err))
		return -1;
	/* More than the tests of its state and one read means that something was tried again. */
	if (session->measurement->awake && drive_counts(drive).n_commands - n_before <= WAKING_COMMANDS)
		commands_observe_untimed(session_observations(session), drive_now_ns(drive) - start_ns);
	return 0;
}

/* Everything that can refuse comes first, and the record is on disk before the drive changes. */
static int begin(struct session *session, const struct probe_plan *plan, struct error *err)
{
	const struct measurement *measurement = session->measurement;
	enum recording declared;

	if ((plan->writes && drive_claim(session->drive, &measurement->consent, err)) ||
	    (plan->writes && measurement->resume && resume_inspect(session, err)) ||
	    wake(session, err) || (plan->keeps_data && conditions_check_health(session, err)) ||
	    declaration_read(session->drive, true, &declared, err))
		return -1;
	node_set_text(tree_root(session->record.header), "drive.declared_recording",
	              recording_names[declared]);
	if (measurement->resume ? resume_continue(session, err) : begin_afresh(session, plan, err))
		return -1;
	if (plan->keeps_data)
		conditions_state_risk(session);
	if (!plan->writes)
		conditions_warn_of_users(session);
	node_set_text(tree_root(session->record.header), "state", "running");
	if (session_phase(session, measurement->probe->name, err))
		return -1;
	return session_checkpoint(session, err);
}

static int run_probe(struct session *session, const struct probe_plan *plan, struct error *err)
{
	const struct measurement *measurement = session->measurement;
	struct node header = tree_root(session->record.header);
	struct error later;
	int rc = 0;

	if (plan->writes && (conditions_set_write_cache(session, err) ||
	                     conditions_secure_durability(session, plan->durability, err) ||
	                     drive_unlock_writes(session->drive, err)))
		rc = -1;
	/* Only now, since looking for signatures and wiping them goes through the kernel. */
	monitor_start(&session->monitor, session->drive, session_observations(session));
	if (!rc)
		rc = measurement->probe->run(session, measurement->settings, err);
	if (!rc) /* a checkpoint may have failed after the last sample */
		rc = session_check_saved(session, err);
	/* Whoever unplugs the drive next must not catch it in the middle of a write. */
	if (plan->keeps_data && session->began_writing &&
	    drive_io_try_flush(session->drive, rc ? &later : err))
		rc = -1;
	monitor_check_link(&session->monitor, header);
	drive_lock_writes(session->drive);
	session_tally(session);
	if (drive_settings_restore(session->drive, rc ? &later : err)) {
		result_note(header,
		            "A changed drive setting could not be put back; a power cycle does that.");
		rc = -1;
	}
	if (rc && session->began_writing && err->kind != ERROR_INTERRUPTED)
		err->kind = ERROR_SYSTEM; /* the other kinds promise that nothing was written */
	return rc;
}

static int conclude(struct session *session, struct node result, struct error *err)
{
	record_describe(&session->record, result);
	if (session->folder.path[0])
		node_set_text(result, "run", session->folder.path);
	return analysis_run(&session->record, result, err);
}

/* Keeps what was measured whatever went wrong; the first failure is the one reported. */
static int finish(struct session *session, int rc, struct node result, struct error *err)
{
	struct node header = tree_root(session->record.header);
	struct error later;

	if (run_folder_close(&session->folder, rc ? &later : err))
		rc = -1;
	node_set_text(header, "state",
	              !rc                              ? "complete"
	              : err->kind == ERROR_INTERRUPTED ? "interrupted"
	                                               : "failed");
	if (rc)
		node_set_text(header, "stopped_by", err->text);
	bool concluded = conclude(session, result, rc ? &later : err) == 0;
	if (!concluded)
		rc = -1;
	if (session->folder.path[0] &&
	    run_folder_save(&session->folder, &session->record, concluded ? result : (struct node){0},
	                    rc ? &later : err)) {
		rc = -1;
		if (!run_folder_exists(session->folder.path))
			node_remove(result, "run");
	}
	return rc;
}

static int run_session(struct session *session, struct node result, struct error *err)
{
	const struct measurement *measurement = session->measurement;
	struct probe_plan plan;

	if (measurement->resume && resume_load(session, err))
		return -1;
	if (record_is_complete(&session->record))
		return conclude(session, result, err);
	if (make_plan(session, &plan, err))
		return -1;
	describe_run(session, &plan);
	if (measurement->dry_run)
		return dry_run(session, &plan, result, err);
	if (begin(session, &plan, err))
		return -1;
	return finish(session, run_probe(session, &plan, err), result, err);
}

int measure_run(struct drive *drive, const struct measurement *measurement, struct node result,
                struct error *err)
{
	struct session *session = calloc(1, sizeof *session);
	struct error later;

	node_set_bool(result, "simulated", drive_transport(drive)->simulated);
	if (!session)
		return error_no_memory(err);
	session->drive = drive;
	session->measurement = measurement;
	session->seed = measurement->seed;
	session->write_cache = measurement->write_cache;
	drive_set_observer(drive, &measurement->observer);
	int rc = record_init(&session->record, err) ? -1 : run_session(session, result, err);
	drive_set_observer(drive, NULL);
	if (session_keeps_data(session))
		drive_lock_writes(drive);
	if (run_folder_close(&session->folder, rc ? &later : err))
		rc = -1;
	record_cleanup(&session->record);
	free(session);
	return rc;
}
