/* One drive's sheet. It stands alone, since it travels with the drive. */
#include "base/text.h"
#include "base/units.h"
#include "report/views/batch.h"
#include "result/labels.h"

static const struct field identity_facts[] = {
    {"Model", "model_name"},
    {"Serial number", "serial_number"},
    {"WWN", "wwn"},
    {"Firmware", "firmware_version"},
    {"Capacity", "capacity_bytes", FIELD_CAPACITY},
    {"Tested", "tested"},
    {"Bay", "bay"},
    {"Slot", "slot"},
    {"Path", "drive"},
    {0},
};

static const struct field measured_facts[] = {
    {"Cache", "cache_bytes"},
    {"Random writes once it is full", "rate_after"},
    {"Worst stall", "worst_stall_seconds"},
    {"Highest temperature", "highest_celsius", .suffix = " °C"},
    {"Paused to cool for", "paused_seconds"},
    {0},
};

static const struct field stage_columns[] = {
    {"Stage", "name"}, {"Time", "drive_seconds"}, {"Outcome", "outcome"}, {0}};

static const struct field defect_columns[] = {
    {"Defect", "kind"}, {"First LBA", "lba"}, {"Last LBA", "last_lba"}, {"Blocks", "blocks"}, {0}};

static const struct field check_columns[] = {
    {"Against the profile", "name", FIELD_KEY},
    {"Measured", "measured_text"},
    {"Expected", "expected_text"},
    {"Verdict", "verdict", FIELD_VERDICT},
    {0},
};

static const struct field peer_columns[] = {
    {"Against its peers", "label"}, {"This drive", "own"}, {"Median of all", "median"},
    {"Normal range", "range"},      {"Units", "units"},    {0},
};

static size_t count_concerns(struct node drive, const char *verdict)
{
	size_t count = 0;

	node_each (concern, node_get(drive, "concerns"))
		count += node_text_is(concern.value, "verdict", verdict);
	return count;
}

static void list_concerns(struct page *page, struct node drive, const char *verdict)
{
	node_each (concern, node_get(drive, "concerns"))
		if (node_text_is(concern.value, "verdict", verdict))
			page_item(page, "%s", node_text(concern.value, "text", ""));
}

static void show_verdict(struct page *page, struct node drive, struct node scratch)
{
	node_set_copy(scratch, "verdict", node_get(drive, "verdict"));
	view_verdict(page, scratch);
	list_concerns(page, drive, "fail");
	list_concerns(page, drive, "inconclusive");
	if (node_has(drive, "caveat"))
		page_aside(page, "%s", node_text(drive, "caveat", ""));
	if (node_bool(drive, "peers_unfinished", false))
		page_aside(page, "Other drives of the batch had not finished, so what rests on its peers "
		                 "can still change.");
}

static void show_identity(struct page *page, struct node drive, struct node facts)
{
	char tested[1024] = "";

	for (const struct field *field = identity_facts; field->label; field++)
		if (!node_text_is(drive, field->path, ""))
			node_set_copy(facts, field->path, node_get(drive, field->path));
	if (node_text(drive, "wwn", "")[0]) /* as `identify` and lsblk give it */
		node_set_format(facts, "wwn", "0x%s", node_text(drive, "wwn", ""));
	if (node_has(drive, "bay"))
		node_remove(facts, "slot");
	text_copy(tested, sizeof tested, node_text(drive, "started_at", ""));
	if (node_text(drive, "host", "")[0])
		text_append(tested, sizeof tested, " on %s", node_text(drive, "host", ""));
	if (node_has(drive, "plan"))
		text_append(tested, sizeof tested, ", plan %s", node_text(drive, "plan", ""));
	if (tested[0])
		node_set_text(facts, "tested", tested);
	page_facts(page, facts, identity_facts);
	if (node_text_is(drive, "verdict", "pass") && node_real(drive, "idle_seconds", 0) > 0)
		page_facts(page, drive,
		           (const struct field[]){{"Idle before deployment", "idle_seconds"}, {0}});
}

static void set_count(struct node row, const char *key, struct node count)
{
	node_set_text(row, key, count.json ? count_text(node_uint(count, NULL, 0)).s : "not read");
}

static void set_change(struct node row, const char *key, int64_t change)
{
	if (change)
		node_set_format(row, key, "%c%s", change > 0 ? '+' : '-',
		                count_text(change > 0 ? (uint64_t)change : -(uint64_t)change).s);
}

static const char *smart_status(struct node health)
{
	return !node_has(health, "smart_status")                 ? "not read"
	       : node_bool(health, "smart_status.passed", false) ? "passed"
	                                                         : "FAILED";
}

/* A drive that died has no reading after its test; that of its last stage is the nearest. */
static void show_counts(struct page *page, struct node drive, struct node rows)
{
	static const struct field counts[] = {
	    {"Reallocated sectors", "reallocated"},    {"Pending sectors", "pending"},
	    {"Uncorrectable errors", "uncorrectable"}, {"CRC errors", "link_errors"},
	    {"Power-on hours", "power_on_hours"},      {0},
	};
	struct node before = {0}, last = {0}, health = node_get(drive, "health");
	char after[96], since[96];

	node_each (stage, node_get(drive, "stages"))
		if (node_has(stage.value, "counters"))
			*(stage.index ? &last : &before) = stage.value;
	if (last.json && !node_text_is(last, "name", "health-after"))
		text_format(after, sizeof after, "After %s", node_text(last, "name", ""));
	else
		text_copy(after, sizeof after, "After");
	text_format(since, sizeof since, "From %.10s to the test",
	            node_text(drive, "baseline.started_at", ""));
	if (node_has(health, "before.smart_status") || node_has(health, "after.smart_status")) {
		struct node row = node_object(rows, NULL);
		node_set_text(row, "label", "SMART status");
		node_set_text(row, "before", smart_status(node_get(health, "before")));
		node_set_text(row, "after", smart_status(node_get(health, "after")));
	}
	for (const struct field *count = counts; count->label; count++) {
		struct node from = node_get(node_get(before, "counters"), count->path);
		struct node to = node_get(node_get(last, "counters"), count->path);
		if (!from.json && !to.json)
			continue;
		struct node row = node_object(rows, NULL);
		node_set_text(row, "label", count->label);
		set_count(row, "before", from);
		set_count(row, "after", to);
		if (from.json && to.json)
			set_change(row, "change",
			           (int64_t)node_uint(to, NULL, 0) - (int64_t)node_uint(from, NULL, 0));
		set_change(row, "since", node_int(node_get(drive, "baseline.growth"), count->path, 0));
	}
	page_heading(page, "Health before and after");
	if (!node_count(rows))
		page_paragraph(page, "No count of its health could be read.");
	page_table(page, rows,
	           (const struct field[]){{"Reading", "label"},
	                                  {"Before", "before"},
	                                  {after, "after"},
	                                  {"Change", "change"},
	                                  {since, "since"},
	                                  {0}});
}

static void set_attribute(struct node row, const char *key, struct node attribute)
{
	struct node count = node_get(attribute, "decoded.count");
	char raw[64];

	field_text(raw, sizeof raw, count.json ? count : node_get(attribute, "raw.value"),
	           &(struct field){.style = count.json ? FIELD_BY_KEY : FIELD_HEX});
	node_set_format(row, key, "%s (value %s)", raw, count_text(node_uint(attribute, "value", 0)).s);
}

/* Temperatures always change, and say nothing here. */
static void show_changed_attributes(struct page *page, struct node health, struct node rows)
{
	static const struct field columns[] = {
	    {"SMART attribute that changed", "name"}, {"Before", "before"}, {"After", "after"}, {0}};

	node_each (after, node_get(health, "after.ata_smart_attributes.table")) {
		struct node before =
		    node_at(node_get(health, "before.ata_smart_attributes.table"), after.index);
		if (!node_equal(node_get(before, "id"), node_get(after.value, "id")) ||
		    node_equal(before, after.value) || node_has(before, "decoded.celsius"))
			continue;
		struct node row = node_object(rows, NULL);
		node_set_format(row, "name", "%u %s", (unsigned)node_uint(before, "id", 0),
		                node_text(before, "name", ""));
		set_attribute(row, "before", before);
		set_attribute(row, "after", after.value);
	}
	page_table(page, rows, columns);
}

/* The parts of a health reading that a vendor asks for. */
static void show_logs(struct page *page, struct node health, bool is_after, struct node logs)
{
	static const char *const prefixes[] = {"ata_smart_attributes",    "ata_smart_error_log",
	                                       "ata_smart_self_test_log", "ata_pending_defects",
	                                       "scsi_error_counter_log",  "scsi_self_test_",
	                                       "scsi_background_scan"};

	node_each (log, health)
		for (size_t i = 0; log.key && i < COUNT_OF(prefixes); i++)
			if (text_starts_with(log.key, prefixes[i]))
				node_set_copy(logs, log.key, log.value);
	if (!node_first(logs).key)
		return;
	/* The logs count hours in 16 bits, and are dated by this. */
	node_set_copy(logs, "counters.power_on_hours", node_get(health, "counters.power_on_hours"));
	health_view(page, logs);
	page_aside(page, "The drive's own tables are as they were read %s the test.",
	           is_after ? "after" : "before");
}

/* Sorts what the stages hold into the sheet's tables. */
static void gather_tables(struct node drive, struct node tables)
{
	node_each (each, node_get(drive, "stages")) {
		struct node stage = each.value;
		if (!text_starts_with(node_text(stage, "name", ""), "health-")) {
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
	node_each (figure, node_get(drive, "slow_speeds"))
		spread_row(figure.value, node_object(node_array(tables, "peers"), NULL));
}

static void show_evidence(struct page *page, struct node drive, struct node tables)
{
	gather_tables(drive, tables);
	page_heading(page, "Evidence");
	page_table(page, node_get(tables, "defects"), defect_columns);
	page_table(page, node_get(tables, "checks"), check_columns);
	page_table(page, node_get(tables, "peers"), peer_columns);
	page_table(page, node_get(tables, "stages"), stage_columns);
	if (node_has(drive, "recording"))
		page_fact(page, "Recording, by its timings", "%s (%s)",
		          value_phrase("recording", node_text(drive, "recording", "")),
		          node_text(drive, "recording_state", ""));
	page_facts(page, drive, measured_facts);
	node_each (run, node_get(drive, "evidence"))
		page_plots_ahead(page, run.value);
}

void batch_sheet(struct page *page, struct node drive, const char *anchor)
{
	struct tree *tree;
	struct error err;

	if (tree_new(&tree, &err)) {
		page_fail(page, &err);
		return;
	}
	struct node scratch = tree_root(tree);
	if (node_bool(drive, "simulated", false))
		page_mark_simulated(page);
	page_section(page, anchor, "%s",
	             batch_drive_name(drive)[0] ? batch_drive_name(drive) : "A drive with no serial");
	show_verdict(page, drive, node_object(scratch, "judged"));
	show_identity(page, drive, node_object(scratch, "identity"));
	if (count_concerns(drive, "pass"))
		page_heading(page, "Notes");
	list_concerns(page, drive, "pass");
	show_counts(page, drive, node_array(scratch, "counts"));
	show_changed_attributes(page, node_get(drive, "health"), node_array(scratch, "changed"));
	show_evidence(page, drive, node_object(scratch, "tables"));
	show_logs(page,
	          node_get(drive, node_has(drive, "health.after") ? "health.after" : "health.before"),
	          node_has(drive, "health.after"), node_object(scratch, "logs"));
	if (node_bool(drive, "abridged", false))
		page_aside(page,
		           "Its own page adds the charts and the drive's logs: `sgsmr report %s "
		           "--out sheet.html`",
		           node_text(drive, "folder", ""));
	if (tree_check(scratch, &err))
		page_fail(page, &err);
	tree_free(tree);
}
