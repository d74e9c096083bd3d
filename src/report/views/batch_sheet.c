/* One drive's sheet. It stands alone, since it travels with the drive. */
#include "base/text.h"
#include "report/views/batch.h"

static const struct field identity_facts[] = {
    {"Model", "model_name"},
    {"Serial number", "serial_number"},
    {"WWN", "wwn"},
    {"Firmware", "firmware_version"},
    {"Capacity", "capacity_bytes", FIELD_CAPACITY},
    {"Power-on hours on arrival", "power_on_hours"},
    {"Tested", "tested"},
    {"Slot", "slot"},
    {"Path", "drive"},
    {0},
};

static const struct field measured_facts[] = {
    {"Recording, as measured", "recording"},
    {"Cache", "cache_bytes"},
    {"Random writes once it is full", "rate_after"},
    {"Worst stall", "worst_stall_seconds"},
    {"Highest temperature", "highest_celsius", .suffix = " °C"},
    {"Paused to cool for", "paused_seconds"},
    {0},
};

static const struct field stage_columns[] = {
    {"Stage", "name"}, {"Time", "drive_seconds"}, {"Outcome", "outcome"}, {0}};

static const struct field counter_columns[] = {
    {"Health reading", "name"},      {"Reallocated", "counters.reallocated"},
    {"Pending", "counters.pending"}, {"Uncorrectable", "counters.uncorrectable"},
    {"CRC", "counters.link_errors"}, {0},
};

static const struct field defect_columns[] = {
    {"Defect", "kind"}, {"First LBA", "lba"}, {"Last LBA", "last_lba"}, {"Blocks", "blocks"}, {0}};

static const struct field check_columns[] = {
    {"Against the profile", "name"},
    {"Measured", "measured_text"},
    {"Expected", "expected_text"},
    {"Verdict", "verdict", FIELD_VERDICT},
    {0},
};

/* Sorts what the stages hold into the sheet's tables. */
static void gather_tables(struct node drive, struct node tables)
{
	node_each (each, node_get(drive, "stages")) {
		struct node stage = each.value;
		if (text_starts_with(node_text(stage, "name", ""), "health-")) {
			if (node_has(stage, "counters"))
				node_set_copy(node_array(tables, "readings"), NULL, stage);
		} else {
			struct node row = node_object(node_array(tables, "stages"), NULL);
			node_set_copy(row, "name", node_get(stage, "name"));
			node_set_copy(row, "drive_seconds", node_get(stage, "drive_seconds"));
			node_set_text(row, "outcome",
			              node_text_is(stage, "state", "not-run")
			                  ? "Not run."
			                  : node_text(stage, "summary", "Not completed."));
		}
		node_each (defect, node_get(stage, "defects"))
			node_set_copy(node_array(tables, "defects"), NULL, defect.value);
		node_each (check, node_get(stage, "checks"))
			if (!node_text_is(check.value, "verdict", "pass"))
				node_set_copy(node_array(tables, "checks"), NULL, check.value);
	}
}

static void show_sheet(struct page *page, struct node drive, struct node tables)
{
	node_merge(tables, drive);
	node_remove(tables, "stages");
	node_set_format(tables, "tested", "%s on %s, plan %s", node_text(drive, "started_at", ""),
	                node_text(drive, "host", ""), node_text(drive, "plan", ""));
	gather_tables(drive, tables);

	page_break(page);
	if (node_bool(drive, "simulated", false))
		page_mark_simulated(page);
	page_section(page, node_text(drive, "anchor", NULL), "%s", batch_drive_name(drive));
	view_verdict(page, drive);
	page_facts(page, tables, identity_facts);
	page_facts(page, drive, measured_facts);
	if (node_text_is(drive, "verdict", "pass") && node_real(drive, "idle_seconds", 0) > 0)
		page_facts(page, drive,
		           (const struct field[]){{"Idle before deployment", "idle_seconds"}, {0}});
	page_table(page, node_get(tables, "stages"), stage_columns);
	page_table(page, node_get(tables, "readings"), counter_columns);
	page_table(page, node_get(tables, "defects"), defect_columns);
	page_table(page, node_get(tables, "checks"), check_columns);
	node_each (note, node_get(drive, "notes"))
		page_aside(page, "Note: %s", node_text(note.value, NULL, ""));
	node_each (run, node_get(drive, "evidence"))
		page_plots_ahead(page, run.value);
	health_attributes_view(page, node_get(drive, "health"), node_array(tables, "attributes"));
}

void batch_sheets(struct page *page, struct node result)
{
	node_each (drive, node_get(result, "drives")) {
		struct tree *tables;
		struct error err;
		if (tree_new(&tables, &err)) {
			page_fail(page, &err);
			return;
		}
		show_sheet(page, drive.value, tree_root(tables));
		if (tree_check(tree_root(tables), &err))
			page_fail(page, &err);
		tree_free(tables);
	}
}
