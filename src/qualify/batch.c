#include "qualify/batch.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "profile/library.h"
#include "qualify/fleet.h"
#include "qualify/folder.h"
#include "qualify/leader.h"
#include "qualify/manifest.h"
#include "result/finding.h"
#include "result/verdict.h"

/* Several command timeouts in a row, with the kernel's recovery between them. */
#define WATCHDOG_SECONDS 900.0
/* A simulated timeout takes no real time. */
#define SIMULATED_WATCHDOG_SECONDS 30.0

static void add_name(struct node names, const char *name, struct node entry)
{
	struct node row = node_object(names, NULL);

	node_set_text(row, "name", name);
	node_set_copy(row, "folder", node_get(entry, "folder"));
}

/* Node names change, so only a simulated drive or a capture is found by the name it had. */
static void add_name_by_serial(struct node names, struct node entry)
{
	const char *stored = node_text(entry, "drive", "");
	char name[300];

	text_format(name, sizeof name, "serial:%s", node_text(entry, "serial_number", ""));
	add_name(names,
	         text_starts_with(stored, "sim:") || text_starts_with(stored, "dump:") ? stored : name,
	         entry);
}

static int name_unfinished(const struct leader *leader, struct node names, struct error *err)
{
	node_each (entry, node_get(leader->batch, "drives")) {
		char folder[PATH_MAX];
		struct tree *dossier;
		if (drive_folder(folder, leader->request->folder, entry.value, err) ||
		    dossier_load(folder, &dossier, err))
			return -1;
		bool finished = node_bool(tree_root(dossier), "finished", false);
		tree_free(dossier);
		if (!finished && node_bool(entry.value, "identified", false))
			add_name_by_serial(names, entry.value);
		else if (!finished)
			result_note(leader->result,
			            "%s has no serial of its own to be found by; qualify it in a new batch.",
			            node_text(entry.value, "drive", ""));
	}
	return 0;
}

static int find_names(const struct leader *leader, struct node names, struct error *err)
{
	const struct batch_request *request = leader->request;

	for (size_t i = 0; i < request->n_names; i++)
		add_name(names, request->names[i], (struct node){0});
	if (!request->n_names && request->resume && name_unfinished(leader, names, err))
		return -1;
	if (!request->n_names && !request->resume)
		node_each (row, leader->manifest)
			add_name_by_serial(names, row.value);
	if (node_count(names) > BATCH_MOST_DRIVES)
		return error_set(err, ERROR_USAGE,
		                 "a batch holds at most %d drives; `status` and `report` merge several",
		                 BATCH_MOST_DRIVES);
	return tree_check(names, err);
}

static bool is_hired(const struct crew *crew, const char *name)
{
	for (size_t i = 0; i < crew->n_members; i++)
		if (text_equal(crew->members[i].name, name))
			return true;
	return false;
}

static struct node entry_in_folder(struct node batch, struct node folder)
{
	node_each (entry, node_get(batch, "drives"))
		if (node_has(folder, NULL) && node_equal(node_get(entry.value, "folder"), folder))
			return entry.value;
	return (struct node){0};
}

static int hire_all(struct leader *leader, struct node names, struct error *err)
{
	const struct batch_request *request = leader->request;
	struct crew *crew = &leader->crew;
	bool simulated = true;

	if (crew_init(crew, node_count(names), err))
		return -1;
	crew->observer = request->observer;
	crew->progress = (struct progress){"opening the drives", .seconds_left = NAN};
	node_each (row, names) {
		/* The tree's copy is sanitised, and a path must stay as it was given. */
		const char *name =
		    request->n_names ? request->names[row.index] : node_text(row.value, "name", "");
		simulated &= text_starts_with(name, "sim:");
		if (is_hired(crew, name)) {
			result_note(leader->result, "%s is named twice, and tested once.", name);
			continue;
		}
		if (crew_hire(crew, &leader->orders, name, leader->lock, err))
			return -1;
		crew->members[crew->n_members - 1].entry =
		    entry_in_folder(leader->batch, node_get(row.value, "folder"));
	}
	crew->watchdog_seconds = request->watchdog_seconds > 0 ? request->watchdog_seconds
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
		                 "--resume, or another --out",
		                 folder);
	if (path_join(drives, folder, "drives", err))
		return -1;
	return path_exists(drives) ? error_set(err, ERROR_USAGE, "%s is in the way", drives) : 0;
}

static int create_folder(struct leader *leader, struct error *err)
{
	const char *folder = leader->request->folder;

	if (folder_make(folder, err))
		return -1;
	leader->lock = batch_lock(folder, err);
	if (leader->lock < 0 || check_folder_is_free(folder, err))
		return -1;
	return batch_save(leader->batch, folder, err);
}

static int begin_afresh(struct leader *leader, struct error *err)
{
	const struct batch_request *request = leader->request;

	if (request->folder && check_folder_is_free(request->folder, err))
		return -1;
	batch_start(leader->batch);
	node_set_uint(leader->batch, "seed", request->seed);
	struct node plan = node_object(leader->batch, "plan");
	if (plan_load(request->plan, plan, err) || plan_demand(plan, &request->policy, err) ||
	    profile_library_load(request->profiles, node_array(leader->batch, "profiles"), err))
		return -1;
	return 0;
}

static int take_up(struct leader *leader, struct error *err)
{
	const char *folder = leader->request->folder;
	struct tree *stored;

	if (batch_load(folder, &stored, err))
		return -1;
	node_merge(leader->batch, tree_root(stored));
	tree_free(stored);
	if (leader->request->dry_run)
		return 0;
	leader->lock = batch_lock(folder, err);
	if (leader->lock < 0)
		return -1;
	batch_sweep(folder);
	return 0;
}

/* A resumed batch is held to the profiles that it began with, and needs no others. */
static void keep_needed_profiles(struct node batch)
{
	node_each (profile, node_get(batch, "profiles")) {
		bool needed = false;
		node_each (entry, node_get(batch, "drives"))
			needed = needed ||
			         profile_matches(profile.value, node_text(entry.value, "model_name", ""), NULL);
		if (needed)
			node_set_copy(node_array(batch, "needed"), NULL, profile.value);
	}
	node_remove(batch, "profiles");
	node_set_copy(batch, "profiles", node_get(batch, "needed"));
	node_remove(batch, "needed");
}

/* Sets `*ran` once the folder holds something to judge. */
static int lead(struct leader *leader, struct node scratch, bool *ran, struct error *err)
{
	const struct batch_request *request = leader->request;
	struct node names = node_array(scratch, "names");

	if (request->destroy_list) {
		leader->manifest = node_array(scratch, "manifest");
		if (manifest_load(request->destroy_list, leader->manifest, err))
			return -1;
	}
	if ((request->resume ? take_up(leader, err) : begin_afresh(leader, err)) ||
	    find_names(leader, names, err))
		return -1;
	leader->orders.plan = node_get(leader->batch, "plan");
	leader->orders.profiles = node_get(leader->batch, "profiles");
	leader->orders.seed = node_uint(leader->batch, "seed", 0);
	if (hire_all(leader, names, err) || (node_count(names) && leader_admit(leader, err)))
		return -1;
	if (request->dry_run)
		return leader_preview(leader, err);
	if (!request->resume) {
		keep_needed_profiles(leader->batch);
		if (create_folder(leader, err))
			return -1;
	}
	*ran = true;
	return leader_oversee(leader, err);
}

static int conclude(const char *folder, int rc, struct node result, struct error *err)
{
	struct error later;

	if (fleet_judge(&folder, 1, false, result, rc ? &later : err))
		return -1;
	node_set_text(result, "run", folder);
	if (!rc || err->kind == ERROR_INTERRUPTED || verdict_of(result) != VERDICT_FAIL)
		return rc;
	result_note(result, "Not everything could be recorded: %s.", err->text);
	return 0; /* a failed drive outranks another's error */
}

int batch_qualify(const struct batch_request *request, struct node result, struct error *err)
{
	struct tree *scratch;
	bool ran = false;

	if (tree_new(&scratch, err))
		return -1;
	struct leader leader = {
	    .request = request,
	    .batch = node_object(tree_root(scratch), "batch"),
	    .result = result,
	    .orders = {.open = request->open,
	               .folder = request->folder,
	               .dry_run = request->dry_run,
	               .resume = request->resume,
	               .overwrite = request->consent.overwrite},
	    .jobs = request->jobs ? request->jobs : BATCH_MOST_DRIVES,
	    .per_link = MAX(request->per_link, 1),
	    .lock = -1,
	};
	int rc = lead(&leader, tree_root(scratch), &ran, err);
	crew_cleanup(&leader.crew);
	if (ran)
		progress_remove(request->folder);
	if (leader.lock >= 0)
		close(leader.lock);
	tree_free(scratch);
	return ran ? conclude(request->folder, rc, result, err) : rc;
}
