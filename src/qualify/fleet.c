#include "qualify/fleet.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "qualify/folder.h"
#include "qualify/judge.h"
#include "qualify/row.h"
#include "result/finding.h"

/* A folder of hosts, each with folders of batches. */
enum { DEEPEST_BATCH = 2, MOST_NAMED = 12 };

struct search {
	int (*visit)(void *context, const char *folder, struct error *err);
	void *context;
	unsigned depth;
};

static int search_in(void *context, const char *path, struct error *err)
{
	struct search inner = *(struct search *)context;

	if (batch_folder_exists(path))
		return inner.visit(inner.context, path, err);
	if (!path_is_folder(path) || inner.depth++ == DEEPEST_BATCH)
		return 0;
	return folder_each(path, search_in, &inner, err);
}

static int count_batch(void *count, const char *folder, struct error *err)
{
	(void)folder, (void)err;
	++*(size_t *)count;
	return 0;
}

bool fleet_is_in(const char *folder)
{
	struct error ignored;
	size_t count = 0;

	return search_in(&(struct search){count_batch, &count}, folder, &ignored) == 0 && count;
}

struct gathering {
	struct node result;
	struct node by_drive; /* one row for each drive */
	bool detailed;
	size_t n_batches;
};

static bool has_failed(struct node row)
{
	node_each (concern, node_get(row, "concerns"))
		if (verdict_of(concern.value) == VERDICT_FAIL)
			return true;
	return false;
}

/* Of two tests of one drive the later one stands, but no retest clears a failure. */
static bool supersedes(struct node row, struct node other)
{
	if (has_failed(row) != has_failed(other))
		return has_failed(row);
	return strcmp(node_text(row, "started_at", ""), node_text(other, "started_at", "")) >= 0;
}

static void enter_row(struct gathering *gathering, struct node row, bool identified)
{
	char key[1024];

	/* Simulated drives are told apart by their whole names, and nameless ones by their folders. */
	text_format(key, sizeof key, "%s/%s/%s/%s", node_text(row, "serial_number", ""),
	            node_text(row, "model_name", ""), node_text(row, "wwn", ""),
	            !identified                                        ? node_text(row, "folder", "")
	            : node_bool(gathering->result, "simulated", false) ? node_text(row, "drive", "")
	                                                               : "");
	for (char *dot = key; (dot = strchr(dot, '.'));)
		*dot = '\\';
	struct node other = node_get(gathering->by_drive, key);
	bool replaces = !node_has(other, NULL) || supersedes(row, other);
	if (node_has(other, NULL) && !node_equal(node_get(row, "folder"), node_get(other, "folder")))
		concern_raise(replaces ? row : other, VERDICT_PASS, "retested",
		              "It was also tested in %s; a failure stands, and otherwise the later test.",
		              node_text(replaces ? other : row, "folder", ""));
	if (replaces)
		node_set_copy(gathering->by_drive, key, row);
}

static int gather_drives(struct gathering *gathering, const struct stored_batch *view,
                         struct node summary, struct error *err)
{
	bool finished = true;

	node_each (entry, node_get(view->batch, "drives")) {
		struct tree *tree;
		if (tree_new(&tree, err))
			return -1;
		struct node row = tree_root(tree);
		int rc = row_build(view, entry.value, gathering->detailed, row, err);
		finished &= node_text_is(row, "state", "finished");
		enter_row(gathering, row, node_bool(entry.value, "identified", false));
		tree_free(tree);
		if (rc)
			return -1;
	}
	node_set_text(summary, "state", view->running ? "running" : finished ? "finished" : "stopped");
	return 0;
}

static int check_fit(struct gathering *gathering, const char *folder, struct node batch,
                     struct error *err)
{
	bool simulated = node_bool(batch, "simulated", false);
	uint64_t n_drives = node_count(node_get(batch, "drives"));

	if (node_bool(gathering->result, "simulated", simulated) != simulated)
		return error_set(err, ERROR_USAGE, "%s: simulated and real drives never mix", folder);
	node_set_bool(gathering->result, "simulated", simulated);
	node_each (earlier, node_get(gathering->result, "batches"))
		n_drives += node_uint(earlier.value, "drive_count", 0);
	if (n_drives > FLEET_MOST_DRIVES)
		return error_set(err, ERROR_USAGE, "more than the limit of %d drives", FLEET_MOST_DRIVES);
	return 0;
}

static int gather_batch(void *context, const char *folder, struct error *err)
{
	struct gathering *gathering = context;
	/* Asked first, so that a batch that ends meanwhile is not taken for a stopped one. */
	struct stored_batch view = {folder, .running = batch_is_running(folder)};
	struct tree *batch, *progress = NULL;
	struct error not_yet;

	if (batch_load(folder, &batch, err))
		return -1;
	view.batch = tree_root(batch);
	if (view.running && !progress_load(folder, &progress, &not_yet))
		view.progress = node_get(tree_root(progress), "drives");
	int rc = check_fit(gathering, folder, view.batch, err);
	if (!rc) {
		struct node summary = node_object(node_array(gathering->result, "batches"), NULL);
		node_set_text(summary, "folder", folder);
		node_set_copy(summary, "host", node_get(view.batch, "host"));
		node_set_copy(summary, "started_at", node_get(view.batch, "started_at"));
		node_set_copy(summary, "plan", node_get(view.batch, "plan.name"));
		node_set_copy(summary, "policy", node_get(view.batch, "plan.policy"));
		node_set_bool(summary, "writes", plan_writes(node_get(view.batch, "plan")));
		node_set_uint(summary, "drive_count", node_count(node_get(view.batch, "drives")));
		rc = gather_drives(gathering, &view, summary, err);
		gathering->n_batches++;
	}
	tree_free(progress);
	tree_free(batch);
	return rc;
}

static size_t list_drives(struct node rows, enum verdict verdict, struct node result)
{
	char names[MOST_NAMED * 64] = "";
	size_t count = 0;

	node_each (row, rows) {
		if (verdict_of(row.value) != verdict)
			continue;
		node_remove(row.value, "known_smr");
		node_set_copy(node_array(result, "drives"), NULL, row.value);
		if (count++ < MOST_NAMED)
			text_append(names, sizeof names, "%s%.60s", count > 1 ? ", " : "", row_name(row.value));
	}
	if (count > MOST_NAMED)
		text_append(names, sizeof names, " and %zu more", count - MOST_NAMED);
	if (count && verdict != VERDICT_PASS)
		verdict_add(result, verdict, "%s: %s.", verdict == VERDICT_FAIL ? "Failed" : "Inconclusive",
		            names);
	node_set_uint(node_object(result, "counts"), verdict_name(verdict), count);
	return count;
}

static void sum_up(struct node rows, struct node result)
{
	size_t counts[VERDICT_FAIL + 1], n_unfinished = 0, n_drives = node_count(rows);
	double idle_seconds = 0;
	char summary[256];

	verdict_raise(result, VERDICT_PASS);
	node_each (row, rows) {
		judge_conclude(row.value);
		n_unfinished += !node_text_is(row.value, "state", "finished");
		if (verdict_of(row.value) == VERDICT_PASS)
			idle_seconds = fmax(idle_seconds, node_real(row.value, "idle_seconds", 0));
	}
	for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--)
		counts[verdict] = list_drives(rows, verdict, result);
	node_set_uint(result, "counts.unfinished", n_unfinished);
	node_set_real(result, "idle_seconds", idle_seconds);
	text_format(summary, sizeof summary, "Of %zu drive%s: %zu passed, %zu failed, %zu inconclusive",
	            n_drives, n_drives == 1 ? "" : "s", counts[VERDICT_PASS], counts[VERDICT_FAIL],
	            counts[VERDICT_INCONCLUSIVE]);
	if (n_unfinished)
		text_append(summary, sizeof summary, " (%zu not finished)", n_unfinished);
	node_set_format(result, "summary", "%s.", summary);
	if (idle_seconds > 0) {
		struct node advice = node_object(node_array(result, "advice"), NULL);
		node_set_text(advice, "topic", "idle-now");
		node_set_format(
		    advice, "text",
		    "Before deployment, leave the SMR drives powered and idle for up to %s from "
		    "the end of their test, so that they empty their caches.",
		    duration_text(idle_seconds).s);
		node_set_real(advice, "idle_seconds", idle_seconds);
	}
	if (n_unfinished && counts[VERDICT_PASS])
		result_note(result, "Drives are held against their peers, so a verdict can still change "
		                    "until all have finished.");
}

static int gather_and_judge(const char *const *folders, size_t n_folders,
                            struct gathering *gathering, struct node rows, struct error *err)
{
	struct node result = gathering->result;

	for (size_t i = 0; i < n_folders; i++) {
		size_t n_before = gathering->n_batches;
		if (search_in(&(struct search){gather_batch, gathering}, folders[i], err))
			return -1;
		if (gathering->n_batches == n_before)
			return error_set(err, ERROR_USAGE, "%s %s", folders[i],
			                 path_exists(folders[i]) ? "holds no qualification (no batch.json)"
			                                         : "does not exist");
	}
	for (struct node_cursor first; (first = node_first(gathering->by_drive)).key;) {
		node_set_copy(rows, NULL, first.value);
		node_remove(gathering->by_drive, first.key);
	}
	if (tree_check(rows, err) || judge_peers(rows, node_array(result, "models"), err))
		return -1;
	sum_up(rows, result);
	return tree_check(rows, err) ? -1 : tree_check(result, err);
}

int fleet_judge(const char *const *folders, size_t n_folders, bool detailed, struct node result,
                struct error *err)
{
	struct tree *scratch;

	if (tree_new(&scratch, err))
		return -1;
	struct gathering gathering = {result, node_object(tree_root(scratch), "by_drive"), detailed};
	node_set_text(result, "kind", "batch");
	int rc = gather_and_judge(folders, n_folders, &gathering,
	                          node_array(tree_root(scratch), "rows"), err);
	tree_free(scratch);
	if (rc) { /* a list that may lack a drive or a reason must not be acted on */
		node_remove(result, "drives");
		node_remove(result, "verdict");
	}
	return rc;
}
