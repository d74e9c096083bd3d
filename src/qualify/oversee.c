#include <math.h>
#include <string.h>

#include "base/text.h"
#include "qualify/folder.h"
#include "qualify/leader.h"

#define PROGRESS_EVERY_NS NS_PER_S

/* Enters the end of a worker that could not do so itself. */
static int record_end(const struct leader *leader, const struct member *member, struct error *err)
{
	const struct post *post = member->post;
	char folder[PATH_MAX], stage[sizeof post->stage];
	struct tree *tree;

	if (drive_folder(folder, leader->request->folder, member->entry, err) ||
	    dossier_load(folder, &tree, err))
		return -1;
	struct node dossier = tree_root(tree);
	int rc = 0;
	if (!node_bool(dossier, "finished", false)) {
		text_format(stage, sizeof stage, "%.*s", (int)sizeof stage - 1, post->stage);
		/* Without a serial, a resumed batch could not find the drive again. */
		bool findable = node_bool(member->entry, "identified", false);
		enum mishap mishap = member->hung   ? MISHAP_HUNG
		                     : post->opened ? MISHAP_OTHER
		                     : findable     ? MISHAP_LOST
		                                    : MISHAP_UNOPENED;
		dossier_add_mishap(dossier, stage, mishap, post->error.text);
		rc = dossier_save(dossier, folder, err);
	}
	tree_free(tree);
	return rc;
}

static void describe_progress(const struct member *member, struct node row)
{
	const struct post *post = member->post;
	const char *activity = post->awaits == AWAITS_LINK ? "awaiting its turn"
	                       : member->started           ? post->activity
	                                                   : "queued";

	node_set_copy(row, "folder", node_get(member->entry, "folder"));
	if (post->stage[0])
		node_set_format(row, "stage", "%.*s", (int)sizeof post->stage - 1, post->stage);
	node_set_format(row, "activity", "%.*s", (int)sizeof post->activity - 1, activity);
	node_set_real(row, "progress", fmin(post->fraction, 1));
	node_set_real(row, "left_seconds", ceil(post->seconds_left));
	if (post->celsius)
		node_set_int(row, "temperature_celsius", post->celsius);
}

/* Only `status` reads it, so a failure here is not worth stopping a drive for. */
static void publish_progress(const struct leader *leader)
{
	struct error ignored;
	struct tree *tree;

	if (tree_new(&tree, &ignored))
		return;
	struct node rows = node_array(tree_root(tree), "drives");
	for (size_t i = 0; i < leader->crew.n_members; i++)
		if (leader->crew.members[i].alive && !leader->crew.members[i].dismissed)
			describe_progress(&leader->crew.members[i], node_object(rows, NULL));
	if (progress_save(tree_root(tree), leader->request->folder, &ignored))
		progress_remove(leader->request->folder);
	tree_free(tree);
}

/* Returns the number of workers that are left. */
static size_t tally(struct crew *crew, char *activity, size_t size)
{
	size_t n_alive = 0, n_drives = 0;
	double done = 0, seconds_left = 0;

	for (size_t i = 0; i < crew->n_members; i++) {
		const struct member *member = &crew->members[i];
		if (!node_has(member->entry, NULL))
			continue;
		n_drives++;
		n_alive += member->alive;
		done += member->alive ? fmin(member->post->fraction, 1) : 1;
		if (member->alive)
			seconds_left = fmax(seconds_left, member->post->seconds_left);
	}
	text_format(activity, size, "%zu of %zu drives done", n_drives - n_alive, n_drives);
	crew->progress = (struct progress){activity, done / (double)MAX(n_drives, 1), 0, seconds_left};
	return n_alive;
}

/* Keeps the first failure in `err`, and goes on. */
static void record_ends(struct leader *leader, struct error *err)
{
	struct error later;

	for (size_t i = 0; i < leader->crew.n_members; i++) {
		struct member *member = &leader->crew.members[i];
		if (member->alive || member->dismissed || !node_has(member->entry, NULL))
			continue;
		member->dismissed = true;
		if (member->post->error.kind && record_end(leader, member, &later) && !err->kind)
			*err = later;
	}
}

int leader_oversee(struct leader *leader, struct error *err)
{
	struct crew *crew = &leader->crew;
	uint64_t published_ns = 0;
	char activity[64];

	err->kind = ERROR_NONE;
	for (size_t i = 0; i < crew->n_members; i++) {
		struct member *member = &crew->members[i];
		if (!member_awaits(member, AWAITS_FOLDER))
			continue;
		if (drive_folder(member->post->folder, leader->request->folder, member->entry, err))
			return -1;
		member->admitted = true;
		member_answer(member);
	}
	record_ends(leader, err);
	while (tally(crew, activity, sizeof activity) && !crew->interrupted) {
		crew_schedule(crew, leader->jobs, leader->per_link);
		if (crew->last_look_ns - published_ns >= PROGRESS_EVERY_NS) {
			publish_progress(leader);
			published_ns = crew->last_look_ns;
		}
		crew_look(crew);
		record_ends(leader, err);
	}
	crew->progress.activity = "stopping";
	if (crew->interrupted)
		return error_set(err, ERROR_INTERRUPTED,
		                 "interrupted; `sgsmr qualify --resume %s` goes on%s",
		                 leader->request->folder,
		                 plan_writes(leader->orders.plan) ? ", given the consent again" : "");
	return err->kind ? -1 : 0;
}
