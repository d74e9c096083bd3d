#include "cli/report_fleet.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "qualify/fleet.h"
#include "qualify/store/plan.h"
#include "record/run_folder.h"
#include "result/concern_json.h"
#include "result/finding.h"
#include "result/json.h"

enum {
	MOST_ILLUSTRATED = 40, /* charts and logs make a sheet ten times as large */
	MOST_PASSES_WITH_SHEETS = 24,
};

/* The type of stage whose chart shows a cause. */
static const struct {
	enum cause cause;
	const char *stage;
} illustrations[] = {
    {CAUSE_SMR, "cachemap"}, {CAUSE_STALL, "cachemap"},  {CAUSE_RECORDING, "cachemap"},
    {CAUSE_SLOW, "zones"},   {CAUSE_SURFACE, "surface"},
};

static bool shows_a_reason(struct node drive, struct node stage)
{
	const char *name = node_text(stage, "name", "");

	if (!node_text_is(stage, "state", "complete") ||
	    (text_starts_with(name, "surface") && !node_has(stage, "defects")))
		return false;
	node_each (concern, node_get(drive, "concerns"))
		for (size_t i = 0; i < COUNT_OF(illustrations); i++)
			if (verdict_of(concern.value) != VERDICT_PASS &&
			    node_text_is(concern.value, "cause", cause_name(illustrations[i].cause)) &&
			    text_starts_with(name, illustrations[i].stage))
				return true;
	return false;
}

/* A verdict does not rest on these files, so a folder that was copied without them still works. */
static int unless_unreadable(const struct error *err)
{
	return err->kind == ERROR_USAGE ? 0 : -1;
}

/* A folder that was put together by hand may hold another drive's files. */
static bool is_of_drive(struct node drive, struct node described)
{
	return text_equal(node_text(drive, "serial_number", ""),
	                  node_text(described, "serial_number", ""));
}

static int add_health(struct node drive, const char *folder, const char *file, const char *key,
                      struct error *err)
{
	char path[PATH_MAX];
	struct tree *health;

	if (path_join(path, folder, file, err) || tree_load(path, &health, err))
		return unless_unreadable(err);
	if (is_of_drive(drive, tree_root(health)))
		node_set_copy(drive, key, tree_root(health));
	tree_free(health);
	return 0;
}

static int add_run(struct node drive, const char *folder, const char *stage,
                   const struct gathering *how, struct error *err)
{
	char path[PATH_MAX];
	struct tree *tree;

	if (text_starts_with(stage, ".") || strchr(stage, '/') || path_join(path, folder, stage, err) ||
	    !folder_holds(path, "run.json"))
		return 0;
	if (tree_new(&tree, err))
		return -1;
	struct node found = node_array(tree_root(tree), "found");
	int rc =
	    results_gather(path, how, found, err) ? unless_unreadable(err) : tree_check(found, err);
	if (node_count(found) && is_of_drive(drive, node_get(found, "0.drive")))
		node_set_copy(node_array(drive, "evidence"), NULL, node_at(found, 0));
	tree_free(tree);
	return rc;
}

/* The runs that show a reason come first, and with `all` the others follow. */
static int add_evidence(struct node drive, const char *folder, bool all,
                        const struct gathering *how, struct error *err)
{
	if (add_health(drive, folder, STAGE_HEALTH_BEFORE ".json", "health.before", err) ||
	    add_health(drive, folder, STAGE_HEALTH_AFTER ".json", "health.after", err))
		return -1;
	for (int others = 0; others <= all; others++)
		node_each (stage, node_get(drive, "stages"))
			if (shows_a_reason(drive, stage.value) != others &&
			    add_run(drive, folder, node_text(stage.value, "name", ""), how, err))
				return -1;
	return 0;
}

int report_read_fleet(const char *const *folders, size_t n_folders, const struct gathering *how,
                      struct node result, struct error *err)
{
	if (fleet_judge(folders, n_folders, true, result, err))
		return -1;
	for (size_t i = 0; i < n_folders; i++)
		if (run_folder_exists(folders[i]))
			result_note(result,
			            "%s also holds a single run, which is left out here. To report on that, "
			            "name its run.json.",
			            folders[i]);
	size_t count = node_count(node_get(result, "drives"));
	bool few_passed = node_uint(result, "counts.pass", 0) <= MOST_PASSES_WITH_SHEETS;
	node_set_text(result, "input", folders[0]);
	node_set_format(result, "title", "Qualification of %s drive%s", count_text(count).s,
	                count == 1 ? "" : "s");
	node_set_bool(result, "sheets", true);
	node_each (drive, node_get(result, "drives")) {
		bool passed = verdict_of(drive.value) == VERDICT_PASS;
		if (!passed || few_passed)
			node_set_format(drive.value, "anchor", "drive-%zu", drive.index + 1);
		if (passed)
			continue;
		if (drive.index >= MOST_ILLUSTRATED)
			node_set_bool(drive.value, "abridged", true);
		else if (add_evidence(drive.value, node_text(drive.value, "folder", ""), false, how, err))
			return -1;
	}
	return tree_check(result, err);
}

struct census {
	size_t n_sheets, n_others;
};

static int count_folder(void *context, const char *path, struct error *err)
{
	struct census *census = context;

	(void)err;
	if (path_is_folder(path))
		++*(sheet_is_in(path) ? &census->n_sheets : &census->n_others);
	return 0;
}

bool report_finds_sheets(const char *folder)
{
	struct census census = {0};
	struct error ignored;

	if (!path_is_folder(folder))
		return false;
	return sheet_is_in(folder) || (!folder_each(folder, count_folder, &census, &ignored) &&
	                               census.n_sheets && !census.n_others);
}

struct sheets {
	struct sheet_reader *reader;
	const struct gathering *how;
	struct node results;
};

static int add_sheet(void *context, const char *folder, struct error *err)
{
	static const char *const keys[] = {"simulated", "verdict", "model_name", "serial_number"};
	const struct sheets *sheets = context;

	if (!path_is_folder(folder))
		return 0;
	struct node result = node_object(sheets->results, NULL), sheet = node_object(result, "sheet");
	if (sheet_read(sheets->reader, folder, sheet, err) ||
	    (!node_bool(sheet, "of_another_test", false) &&
	     add_evidence(sheet, node_text(sheet, "folder", folder), true, sheets->how, err)))
		return -1;
	if (!node_has(sheet, "started_at"))
		node_set_copy(sheet, "started_at", node_get(sheet, "evidence.0.started_at"));
	node_set_text(result, "kind", "batch-drive");
	node_set_text(result, "input", folder);
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		node_set_copy(result, keys[i], node_get(sheet, keys[i]));
	node_each (concern, node_get(sheet, "concerns"))
		if (!node_has(result, "summary") && verdict_of(sheet) != VERDICT_PASS &&
		    verdict_of(concern.value) == verdict_of(sheet))
			node_set_copy(result, "summary", node_get(concern.value, "text"));
	return 0;
}

int report_read_sheets(const char *folder, struct sheet_reader *reader, const struct gathering *how,
                       struct node results, struct error *err)
{
	struct sheets sheets = {reader, how, results};

	return sheet_is_in(folder) ? add_sheet(&sheets, folder, err)
	                           : folder_each(folder, add_sheet, &sheets, err);
}
