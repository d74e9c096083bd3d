#include <string.h>

#include "base/text.h"
#include "report/view.h"

enum { LINE_BYTES = 1024, SECTOR_BYTES = 512 };

/* A flag of a drive, its word in the table, and what to know about it. */
static const struct {
	const char *key, *word, *advice;
} marks[] = {
    {"raid_volume", "RAID volume",
     "A RAID volume hides its drives. Put the controller in HBA or JBOD mode to test them."},
    {"locked", "locked", "A locked drive takes no reads or writes until it is unlocked."},
    {"serial_from_bridge", "bridge's serial",
     "A bridge's serial names no single drive, so writing tests refuse it."},
    {"serial_shared", "serial not unique",
     "Writing tests refuse a drive while another one with its serial is attached."},
};

static const struct field columns[] = {
    {"Drive", "name"},
    {"Model", "model_name"},
    {"Serial", "serial_number"},
    {"Size", "user_capacity.bytes", FIELD_CAPACITY},
    {"Recording", "recording"},
    {"State", "state"},
    {0},
};

static const char *recording_text(struct node drive)
{
	static const struct {
		const char *key, *value, *text;
	} kinds[] = {
	    {"declared_recording", "host-managed", "host-managed SMR"},
	    {"declared_recording", "host-aware", "host-aware SMR"},
	    {"declared_recording", "dm-smr", "declares SMR"},
	    {"listed_recording", "host-managed", "listed SMR"},
	    {"listed_recording", "host-aware", "listed SMR"},
	    {"listed_recording", "dm-smr", "listed SMR"},
	    {"listed_recording", "mixed", "listed both ways"},
	    {"listed_recording", "cmr", "listed CMR"},
	};

	if (node_bool(drive, "raid_volume", false))
		return "-";
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (node_text_is(drive, kinds[i].key, kinds[i].value))
			return kinds[i].text;
	return node_int(drive, "rotation_rate", -1) == 0 ? "solid state" : "unknown";
}

static void add_word(char *line, const char *word)
{
	text_append(line, LINE_BYTES, "%s%s", line[0] ? ", " : "", word);
}

static bool has_odd_blocks(struct node drive)
{
	return node_uint(drive, "logical_block_size", 0) % SECTOR_BYTES != 0;
}

static void add_count(char *line, uint64_t count, const char *things)
{
	char word[64];

	text_format(word, sizeof word, "%llu%s", (unsigned long long)count, things);
	add_word(line, word);
}

static void set_state(struct node drive)
{
	char line[LINE_BYTES] = "";
	size_t n_paths = node_count(node_get(drive, "paths"));
	uint64_t n_actuators = MAX(node_uint(drive, "actuators", 1), 1);

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (node_bool(drive, marks[i].key, false))
			add_word(line, marks[i].word);
	if (node_text_is(drive, "power_mode", "standby"))
		add_word(line, "standby");
	if (has_odd_blocks(drive))
		add_count(line, node_uint(drive, "logical_block_size", 0), "-byte blocks");
	if (n_actuators > 1)
		add_count(line, n_actuators, " actuators");
	if (n_paths > n_actuators)
		add_count(line, n_paths / n_actuators, " paths");
	if (!node_bool(drive, "answered", true))
		add_word(line, "not read");
	node_each (user, node_get(drive, "in_use"))
		add_word(line, node_text(user.value, NULL, ""));
	node_set_text(drive, "state", line[0] ? line : "-");
}

static void advise(struct page *page, struct node drives)
{
	bool given[COUNT_OF(marks)] = {0}, odd_blocks = false, unpermitted = false;

	node_each (drive, drives) {
		const char *problem = node_text(drive.value, "problem", NULL);
		for (size_t i = 0; i < COUNT_OF(marks); i++)
			given[i] |= node_bool(drive.value, marks[i].key, false);
		odd_blocks |= has_odd_blocks(drive.value);
		if (problem && strstr(problem, "no permission"))
			unpermitted = true;
		else if (problem)
			page_item(page, "%s was not read: %s.", node_text(drive.value, "name", "?"), problem);
	}
	if (unpermitted)
		page_item(page, "No permission to ask the drives, so this is what the kernel knows. Run as "
		                "root for full model names and power states.");
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (given[i])
			page_item(page, "%s", marks[i].advice);
	if (odd_blocks)
		page_item(page,
		          "Linux cannot use blocks of 520 or 524 bytes. sg_format --format --size=512 "
		          "changes them, and erases the drive.");
}

void scan_view(struct page *page, struct node result)
{
	struct node drives = node_get(result, "drives");
	struct error ignored;
	struct tree *table;

	if (!node_count(drives)) {
		page_paragraph(page, "No SATA, SAS or USB drive is attached. To try sgsmr without one:");
		page_code(page, "sgsmr cachemap sim:ST8000AS0002 --chunk 32M");
		return;
	}
	/* Short of memory, the table goes without the two columns that are worked out here. */
	struct node rows = drives;
	if (!tree_new(&table, &ignored)) {
		node_set_copy(tree_root(table), "rows", drives);
		node_each (row, node_get(tree_root(table), "rows")) {
			node_set_text(row.value, "recording", recording_text(row.value));
			set_state(row.value);
		}
		rows = tree_check(tree_root(table), &ignored) ? drives : node_get(tree_root(table), "rows");
	} else {
		table = NULL;
	}
	page_table(page, rows, columns);
	tree_free(table);
	advise(page, drives);
	page_aside(page,
	           "\"Listed\" is what is published for the model; 'sgsmr detect' examines a drive.");
}
