#include "qualify/run/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/drive_name.h"
#include "base/file.h"
#include "base/text.h"
#include "qualify/run/supervisor.h"
#include "qualify/store/folder.h"
#include "qualify/store/lock.h"
#include "qualify/store/progress.h"
#include "qualify/store/record.h"
#include "result/finding.h"

/* Several command timeouts in a row, with the kernel's recovery between them. */
#define WATCHDOG_SECONDS 900.0
/* A simulated timeout takes no real time. */
#define SIMULATED_WATCHDOG_SECONDS 30.0
#define AWAIT_OTHERS_NS (100 * NS_PER_MS)

/* The drives to open. */
struct targets {
	struct target items[BATCH_MOST_DRIVES];
	size_t count;
};

static int add_target(struct targets *targets, const char *name, const struct batch_entry *entry,
                      struct error *err)
{
	if (targets->count == BATCH_MOST_DRIVES)
		return error_set(err, ERROR_USAGE,
		                 "a batch holds at most %d drives; `status` and `report` merge several",
		                 BATCH_MOST_DRIVES);
	struct target *target = &targets->items[targets->count++];
	*target = (struct target){strdup(name), entry};
	return target->name ? 0 : error_no_memory(err);
}

/* Node names change, so only a simulated drive or a capture is found by the name it had. */
static int add_by_serial(struct targets *targets, const char *serial, const char *old_name,
                         const struct batch_entry *entry, struct error *err)
{
	enum name_kind kind = drive_name_kind(old_name);
	char name[300];

	text_format(name, sizeof name, "%s%s", drive_name_prefix(NAME_SERIAL), serial);
	return add_target(targets, kind == NAME_SIM || kind == NAME_DUMP ? old_name : name, entry, err);
}

static int add_unfinished(const struct supervisor *supervisor, struct targets *targets,
                          struct error *err)
{
	size_t n_under_test = 0;

	for (size_t i = 0; i < supervisor->batch.n_entries; i++) {
		const struct batch_entry *entry = &supervisor->batch.entries[i];
		char folder[PATH_MAX];
		bool finished, under_test = supervisor_sees_under_test(supervisor, entry);
		if (drive_folder(folder, supervisor->request->folder, entry->folder, err) ||
		    drive_record_is_finished(folder, &finished, err))
			return -1;
		if (finished)
			continue;
		if (under_test)
			n_under_test++;
		else if (!entry->identified)
			result_note(supervisor->result,
			            "%s has no serial of its own to be found by; qualify it in a new batch.",
			            entry->drive);
		else if (add_by_serial(targets, entry->serial, entry->drive, entry, err))
			return -1;
	}
	if (n_under_test && !targets->count)
		return error_set(err, ERROR_REFUSED,
		                 "another sgsmr is running the qualification in %s, and has every drive "
		                 "that is not finished",
		                 supervisor->request->folder);
	return 0;
}

static int find_targets(const struct supervisor *supervisor, struct targets *targets,
                        struct error *err)
{
	const struct batch_request *request = supervisor->request;
	const struct manifest *manifest = &supervisor->manifest;

	if (!request->n_names && request->resume)
		return add_unfinished(supervisor, targets, err);
	for (size_t i = 0; i < request->n_names; i++)
		if (add_target(targets, request->names[i], NULL, err))
			return -1;
	for (size_t i = 0; !request->n_names && i < manifest->count; i++)
		if (add_by_serial(targets, manifest->rows[i].serial, manifest->rows[i].drive, NULL, err))
			return -1;
	return 0;
}

static bool has_job(const struct pool *pool, const char *name)
{
	for (size_t i = 0; i < pool->n_jobs; i++)
		if (text_equal(pool->jobs[i].name, name))
			return true;
	return false;
}

static int spawn_all(struct supervisor *supervisor, const struct targets *targets,
                     struct error *err)
{
	const struct batch_request *request = supervisor->request;
	struct pool *pool = &supervisor->pool;
	bool simulated = true;

	if (pool_init(pool, targets->count, err))
		return -1;
	pool->most_jobs = request->jobs;
	pool->per_link = request->per_link;
	pool->observer = request->observer;
	pool->progress = (struct progress){"opening the drives", .seconds_left = NAN};
	for (size_t i = 0; i < targets->count; i++) {
		const char *name = targets->items[i].name;
		simulated &= drive_name_kind(name) == NAME_SIM;
		if (has_job(pool, name)) {
			result_note(supervisor->result, "%s is named twice, and tested once.", name);
			continue;
		}
		if (pool_spawn(pool, &supervisor->config, name, supervisor->lock.fd, err))
			return -1;
		pool->jobs[pool->n_jobs - 1].entry = targets->items[i].entry;
	}
	pool->watchdog_seconds = request->watchdog_seconds > 0 ? request->watchdog_seconds
	                         : simulated                   ? SIMULATED_WATCHDOG_SECONDS
	                                                       : WATCHDOG_SECONDS;
	return 0;
}

static int check_folder_is_free(const char *folder, struct error *err)
{
	char drives[PATH_MAX];

	if (batch_folder_exists(folder))
		return error_set(err, ERROR_USAGE,
		                 "%.200s already holds a qualification, which is never overwritten; give "
		                 "--resume, --add or another --out",
		                 folder);
	if (path_join(drives, folder, "drives", err))
		return -1;
	return path_exists(drives) ? error_set(err, ERROR_USAGE, "%s is in the way", drives) : 0;
}

static int create_folder(struct supervisor *supervisor, struct error *err)
{
	const char *folder = supervisor->request->folder;

	if (folder_make(folder, err) ||
	    batch_lock_join(folder, &supervisor->request->observer, &supervisor->lock, err))
		return -1;
	return check_folder_is_free(folder, err);
}

/* Marks the drives as this supervisor's before anyone can read of them. */
static int enter_drives(struct supervisor *supervisor, struct error *err)
{
	const struct batch_request *request = supervisor->request;

	if (!supervisor->config.stored && create_folder(supervisor, err))
		return -1;
	for (size_t i = 0; i < supervisor->pool.n_jobs; i++) {
		const struct job *job = &supervisor->pool.jobs[i];
		if (!job->entry || job->released)
			continue;
		size_t place = batch_place_of(&supervisor->batch, job->entry);
		batch_lock_mark_drive(&supervisor->lock, place, true);
		if (request->added)
			request->added[place] = true;
	}
	if (!request->resume &&
	    batch_save(&supervisor->batch, &supervisor->profiles, request->folder, err))
		return -1;
	batch_lock_end_admission(&supervisor->lock);
	return 0;
}

static int begin_afresh(struct supervisor *supervisor, struct error *err)
{
	const struct batch_request *request = supervisor->request;

	if (request->folder && check_folder_is_free(request->folder, err))
		return -1;
	if (batch_start(&supervisor->batch, request->plan, request->seed, err) ||
	    plan_demand(&supervisor->batch.plan, &request->policy, err))
		return -1;
	node_set_copy(tree_root(supervisor->batch.tree), "baseline", request->baseline_counts);
	if (request->keeps_data && plan_keep_data(&supervisor->batch.plan, err))
		return -1;
	return profiles_load(request->profiles, &supervisor->profiles, err);
}

static int take_up(struct supervisor *supervisor, struct error *err)
{
	const struct batch_request *request = supervisor->request;
	const char *folder = request->folder;
	bool joins = !request->dry_run && batch_folder_exists(folder);

	if (!joins)
		supervisor->lock = batch_lock_look(folder);
	else if (batch_lock_join(folder, &request->observer, &supervisor->lock, err))
		return -1;
	supervisor->config.seat = supervisor->lock.seat;
	if (batch_load(folder, &supervisor->batch, err) ||
	    batch_profiles(&supervisor->batch, &supervisor->profiles, err))
		return -1;
	if (joins)
		batch_sweep_if_alone(&supervisor->lock, folder);
	if (!request->add)
		return 0;
	return batch_make_room(&supervisor->batch, err) ? -1
	                                                : supervisor_load_new_profiles(supervisor, err);
}

/* Neither kind of consent stands for the other. */
static int check_kind_of_consent(const struct batch_request *request, const struct plan *plan,
                                 struct error *err)
{
	if (request->keeps_data && !plan_keeps_data(plan))
		return error_set(
		    err, ERROR_USAGE,
		    "the plan %.100s %s; --keep-data and --keep-list are for a plan such as keep-data",
		    plan->name, plan_writes(plan) ? "erases the drives" : "only reads");
	if (!request->keeps_data && plan_keeps_data(plan) &&
	    (request->consent_list || request->consent.serial || request->consent.overwrite))
		return error_set(err, ERROR_USAGE,
		                 "the plan %.100s erases nothing; consent with --keep-data or --keep-list",
		                 plan->name);
	return 0;
}

static int supervise(struct supervisor *supervisor, struct targets *targets, bool *ran,
                     struct error *err)
{
	const struct batch_request *request = supervisor->request;

	if ((request->consent_list &&
	     manifest_load(request->consent_list, &supervisor->manifest, err)) ||
	    (supervisor->config.stored ? take_up(supervisor, err) : begin_afresh(supervisor, err)) ||
	    check_kind_of_consent(request, &supervisor->batch.plan, err) ||
	    find_targets(supervisor, targets, err) ||
	    supervisor_spare_drives_under_test(supervisor, targets->items, targets->count, err))
		return -1;
	if (!plan_writes(&supervisor->batch.plan) && (request->consent_list || request->consent.serial))
		result_note(supervisor->result,
		            "The plan %s only reads, so your consent to erase is not used. The plans "
		            "standard and burn-in (--plan) also test by writing.",
		            supervisor->batch.plan.name);
	supervisor->config.seed = supervisor->batch.seed;
	if (spawn_all(supervisor, targets, err) ||
	    (targets->count && supervisor_admit(supervisor, err)))
		return -1;
	if (request->dry_run)
		return supervisor_preview(supervisor, err);
	if (enter_drives(supervisor, err))
		return -1;
	if (plan_keeps_data(&supervisor->batch.plan) && !supervisor->batch.simulated &&
	    request->observer.warn)
		request->observer.warn(request->observer.context, KEEP_DATA_RISK);
	*ran = true;
	if (request->begun && request->begun(request->begun_context, err))
		return -1;
	return supervisor_run(supervisor, err);
}

static bool others_are_running(const char *folder)
{
	struct batch_lock look = batch_lock_look(folder);
	bool running = batch_is_running(&look);

	batch_lock_close(&look);
	return running;
}

/* Drives that were added are peers of these, so the verdicts wait for them. */
static int await_others(const struct batch_request *request, struct error *err)
{
	const struct progress waiting = {"waiting for the other drives of the batch", 1,
	                                 .seconds_left = NAN};

	while (others_are_running(request->folder)) {
		if (!observer_update(&request->observer, &waiting))
			return error_set(err, ERROR_INTERRUPTED, "stopped waiting; the other drives go on");
		nanosleep(&(struct timespec){.tv_nsec = AWAIT_OTHERS_NS}, NULL);
	}
	return 0;
}

int batch_supervise(const struct batch_request *request, struct node result, bool *ran,
                    struct error *err)
{
	struct targets targets = {0};
	struct supervisor supervisor = {
	    .request = request,
	    .result = result,
	    .config = {.open = request->open,
	               .folder = request->folder,
	               .plan = &supervisor.batch.plan,
	               .profiles = &supervisor.profiles,
	               .dry_run = request->dry_run,
	               .stored = request->resume || request->add,
	               .overwrite = request->consent.overwrite},
	    .lock = {-1},
	};

	*ran = false;
	int rc = supervise(&supervisor, &targets, ran, err);
	pool_cleanup(&supervisor.pool);
	batch_lock_close(&supervisor.lock);
	if (*ran && !others_are_running(request->folder))
		progress_remove(request->folder);
	if (*ran && !rc && !request->add)
		rc = await_others(request, err);
	for (size_t i = 0; i < targets.count; i++)
		free(targets.items[i].name);
	manifest_cleanup(&supervisor.manifest);
	profiles_cleanup(&supervisor.profiles);
	batch_cleanup(&supervisor.batch);
	return rc;
}
