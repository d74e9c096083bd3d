/* A shelf of drives: the table, and what is not accepted and why. */
#include <math.h>

#include "base/drive_name.h"
#include "base/text.h"
#include "base/units.h"
#include "report/views/batch.h"
#include "result/concern_json.h"

enum { MOST_PASSED_ROWS = 5, MOST_MODELS = 3 };

const char *batch_drive_name(struct node drive)
{
	const char *serial = node_text(drive, "serial_number", "");

	return serial[0] ? serial : node_text(drive, "drive", "");
}

static bool is_judged(struct node drive)
{
	return node_text_is(drive, "state", "finished") || node_text_is(drive, "verdict", "fail");
}

/* A terminal has room for where drives stand or for what they are, but not for both. */
static void fill_row(struct node drive, bool several_hosts, bool under_way, struct node row)
{
	const char *path = node_text(drive, "drive", ""),
	           *slot = node_text(drive, "bay", node_text(drive, "slot", ""));
	const char *serial = node_text(drive, "serial_number", "");
	bool running = node_text_is(drive, "state", "running");

	node_set_text(row, "name", serial[0] ? serial : "(unknown)");
	if (is_judged(drive) || !running)
		node_set_copy(row, "verdict", node_get(drive, "verdict"));
	if (several_hosts)
		node_set_copy(row, "host", node_get(drive, "host"));
	if (drive_name_kind(path) != NAME_SIM)
		node_set_format(row, "place", "%s%s%s", slot, slot[0] ? ", " : "", path);
	node_set_copy(row, "celsius", node_get(drive, "temperature_celsius"));
	if (!under_way) {
		node_set_copy(row, "model", node_get(drive, "model_name"));
		if (node_real(drive, "idle_seconds", 0) > 0 && node_text_is(drive, "verdict", "pass"))
			node_set_copy(row, "idle_seconds", node_get(drive, "idle_seconds"));
	} else if (running) {
		node_set_format(row, "stage", "%s, %s", node_text(drive, "stage", ""),
		                node_text(drive, "activity", "starting"));
		node_set_real(row, "progress", floor(100 * node_real(drive, "progress", 0)) / 100);
		node_set_copy(row, "left_seconds", node_get(drive, "left_seconds"));
	}
}

static bool is_passed(struct node drive)
{
	return node_text_is(drive, "state", "finished") && node_text_is(drive, "verdict", "pass");
}

static size_t count_passed(struct node drives, const char *model)
{
	size_t count = 0;

	node_each (drive, drives)
		count +=
		    is_passed(drive.value) && (!model || node_text_is(drive.value, "model_name", model));
	return count;
}

enum addition {
	ADDED_FAILED,
	ADDED_FAILED_BEFORE,
	ADDED_INCONCLUSIVE,
	ADDED_UNFINISHED,
	ADDED_PASSED
};

static enum addition addition_of(struct node drive)
{
	if (node_bool(drive, "earlier_failure_stands", false))
		return node_text_is(drive, "state", "finished") ? ADDED_FAILED_BEFORE : ADDED_UNFINISHED;
	if (!is_judged(drive))
		return ADDED_UNFINISHED;
	return verdict_of(drive) == VERDICT_FAIL   ? ADDED_FAILED
	       : verdict_of(drive) == VERDICT_PASS ? ADDED_PASSED
	                                           : ADDED_INCONCLUSIVE;
}

void batch_added_view(struct page *page, struct node result)
{
	static const struct {
		const char *lead;
		enum tone tone;
	} groups[] = {
	    [ADDED_FAILED] = {"Added, and failed:", TONE_BAD},
	    [ADDED_FAILED_BEFORE] = {"Tested again, but the earlier failure stands:", TONE_BAD},
	    [ADDED_INCONCLUSIVE] = {"Added, and inconclusive:", TONE_DOUBT},
	    [ADDED_UNFINISHED] = {"Added, and not finished:", TONE_DOUBT},
	    [ADDED_PASSED] = {"Added, and passed:", TONE_GOOD},
	};
	bool any = false;

	for (enum addition group = 0; group < COUNT_OF(groups); group++) {
		struct name_list names = {.most = MOST_PASSED_ROWS};
		char text[sizeof names.text + 64];
		node_each (drive, node_get(result, "drives"))
			if (node_bool(drive.value, "added", false) && addition_of(drive.value) == group)
				name_list_add(&names, batch_drive_name(drive.value));
		if (!names.count)
			continue;
		text_format(text, sizeof text, "%s %s.", groups[group].lead, names.text);
		page_answer(page, groups[group].tone, text);
		any = true;
	}
	if (any)
		page_paragraph(page, "The whole batch:");
}

/* Stands in for the rows of the drives that passed. */
static void tally_passed(struct page *page, struct node drives)
{
	const char *models[MOST_MODELS];
	size_t n_models = 0, n_left = count_passed(drives, NULL);
	char text[512] = "";

	node_each (drive, drives) {
		const char *model = node_text(drive.value, "model_name", NULL);
		bool is_new = model && is_passed(drive.value) && n_models < MOST_MODELS;
		for (size_t i = 0; is_new && i < n_models; i++)
			is_new = !text_equal(model, models[i]);
		if (!is_new)
			continue;
		size_t count = count_passed(drives, model);
		text_append(text, sizeof text, "%s%zu × %s", n_models ? ", " : "", count, model);
		models[n_models++] = model;
		n_left -= count;
	}
	if (n_left)
		text_append(text, sizeof text, "%s%zu more", n_models ? " and " : "", n_left);
	page_paragraph(page, "Passed: %s. `sgsmr status --accepted` lists their serials.", text);
}

static void show_table(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Drive", "name"},
	    {"Verdict", "verdict", FIELD_VERDICT},
	    {"Model", "model"},
	    {"Host", "host"},
	    {"Slot, path", "place"},
	    {"Stage", "stage"},
	    {"Done", "progress", FIELD_SHARE},
	    {"Left", "left_seconds"},
	    {"Temp.", "celsius", .suffix = " °C"},
	    {"Idle for", "idle_seconds"},
	    {0},
	};
	struct node batches = node_get(result, "batches");
	bool several_hosts = false, under_way = false;
	struct tree *tree;
	struct error err;

	if (tree_new(&tree, &err)) {
		page_fail(page, &err);
		return;
	}
	node_each (batch, batches) {
		several_hosts |= !node_equal(node_get(batch.value, "host"), node_get(batches, "0.host"));
		under_way |= node_text_is(batch.value, "state", "running");
	}
	struct node rows = node_array(tree_root(tree), "rows");
	bool tallied = !under_way &&
	               count_passed(node_get(result, "drives"), NULL) > MOST_PASSED_ROWS &&
	               !page_wants_details(page);
	node_each (drive, node_get(result, "drives"))
		if (!tallied || !is_passed(drive.value))
			fill_row(drive.value, several_hosts, under_way, node_object(rows, NULL));
	if (tree_check(rows, &err))
		page_fail(page, &err);
	page_table(page, rows, columns);
	if (tallied)
		tally_passed(page, node_get(result, "drives"));
	tree_free(tree);
}

/* The table says which drives are still running, and batch_passes() has the notes on passes. */
static bool is_listed(struct node drive, struct node concern)
{
	if (verdict_of(concern) == VERDICT_PASS)
		return is_judged(drive) && verdict_of(drive) != VERDICT_PASS &&
		       !node_text_is(concern, "cause", cause_name(CAUSE_COVERAGE));
	return !node_text_is(drive, "state", "running") ||
	       !node_text_is(concern, "cause", cause_name(CAUSE_UNFINISHED));
}

static void show_reasons(struct page *page, struct node drives)
{
	bool any = false;

	node_each (drive, drives) {
		for (int rank = VERDICT_FAIL; rank >= VERDICT_PASS; rank--) {
			node_each (concern, node_get(drive.value, "concerns")) {
				if ((int)verdict_of(concern.value) != rank ||
				    !is_listed(drive.value, concern.value))
					continue;
				if (!any)
					page_heading(page, "Not accepted");
				any = true;
				page_item(page, "%s (%s): %s", batch_drive_name(drive.value),
				          rank == VERDICT_PASS ? "a note" : node_text(drive.value, "verdict", ""),
				          node_text(concern.value, "text", ""));
			}
		}
	}
}

void batch_list_view(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Folder", "folder"},
	    {"Host", "host"},
	    {"Plan", "plan"},
	    {"Drives", "drive_count"},
	    {"Started", "started_at"},
	    {"State", "state"},
	    {0},
	};
	struct node batches = node_get(result, "batches");
	bool simulated = node_bool(result, "simulated", false);

	bool all_finished = true;
	node_each (batch, batches)
		all_finished &= node_text_is(batch.value, "state", "finished");
	if (all_finished && !page_wants_details(page))
		return;
	page_heading(page, node_count(batches) == 1 ? "Batch" : "Batches");
	page_table(page, batches, columns);
	node_each (batch, batches)
		if (node_text_is(batch.value, "state", "stopped"))
			page_paragraph(page, "To go on: sgsmr qualify --resume %s%s",
			               node_text(batch.value, "folder", ""),
			               simulated || !node_bool(batch.value, "writes", false) ? ""
			               : node_bool(batch.value, "keeps_data", false) ? " --keep-list FILE"
			                                                             : " --destroy-list FILE");
}

void batch_view(struct page *page, struct node result)
{
	struct node drives = node_get(result, "drives");

	if (node_bool(result, "sheets", false)) {
		fleet_view(page, result);
		return;
	}
	show_table(page, result);
	show_reasons(page, drives);
	batch_passes(page, drives);
	batch_list_view(page, result);
}

/* It would crowd the table off the screen, and the serial tells such drives apart. */
static void drop_simulated_path(struct node row)
{
	if (drive_name_kind(node_text(row, "drive", "")) == NAME_SIM && node_has(row, "serial_number"))
		node_remove(row, "drive");
}

void batch_plan_view(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Serial", "serial_number"},
	    {"Model", "model_name"},
	    {"Size", "capacity_bytes", FIELD_CAPACITY},
	    {"Path", "drive"},
	    {"Slot", "slot"},
	    {"Bay", "bay"},
	    {"Time", "expected_seconds"},
	    {"Carries", "signatures"},
	    {0},
	};
	char stages[1024] = "";

	page_derived_table(page, node_get(result, "drives"), columns, drop_simulated_path);
	node_each (drive, node_get(result, "drives")) {
		if (node_has(drive.value, "refusal"))
			page_badge(page, TONE_BAD, "Would be refused", node_text(drive.value, "refusal", ""));
		if (node_has(drive.value, "problem"))
			page_badge(page, TONE_DOUBT, "Would be left out",
			           node_text(drive.value, "problem", ""));
	}
	node_each (stage, node_get(result, "plan.stages"))
		text_append(stages, sizeof stages, "%s, ", node_text(stage.value, "name", ""));
	page_paragraph(page, "Stages: health, %shealth.", stages);
	if (node_has(result, "manifest"))
		page_paragraph(page,
		               "%s lists the drives that are not in use. Delete the rows of any that must "
		               "%s.",
		               node_text(result, "manifest", ""),
		               node_bool(result, "plan.keeps_data", false)
		                   ? "get no write, then give it to --keep-list"
		                   : "keep their data, then give it to --destroy-list");
}
