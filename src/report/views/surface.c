#include <inttypes.h>

#include "report/view.h"

#define MOST_LISTED 40

static const struct field coverage_facts[] = {
    {"Whole surface", "full_pass"},
    {"Capacity verified", "capacity_verified"},
    {"Written", "written_bytes", FIELD_CAPACITY},
    {"Read", "read_bytes", FIELD_CAPACITY},
    {"Share of the drive", "share", FIELD_SHARE},
    {0},
};

static const struct field defect_columns[] = {
    {"Defect", "kind"},
    {"First LBA", "lba"},
    {"Last LBA", "last_lba"},
    {"Blocks", "blocks"},
    {"Holds data of LBA", "stamped_lba"},
    {"Rate", "rate"},
    {0},
};

static void list_first_defects(struct page *page, struct node defects)
{
	struct tree *shown;
	struct error failure;

	if (tree_new(&shown, &failure)) {
		page_fail(page, &failure);
		return;
	}
	struct node rows = node_array(tree_root(shown), "rows");
	for (size_t i = 0; i < MOST_LISTED; i++)
		node_set_copy(rows, NULL, node_at(defects, i));
	if (tree_check(rows, &failure))
		page_fail(page, &failure);
	page_table(page, rows, defect_columns);
	page_aside(page, "--json lists all %zu.", node_count(defects));
	tree_free(shown);
}

static void list_defects(struct page *page, struct node defects)
{
	struct node first = node_at(defects, 0);

	page_heading(page, "Defects");
	if (node_count(defects) > MOST_LISTED)
		list_first_defects(page, defects);
	else
		page_table(page, defects, defect_columns);
	page_paragraph(page, "To scan the first one again:");
	page_code(page, "sgsmr surface DRIVE --offset %" PRIu64 " --span %" PRIu64,
	          node_uint(first, "offset", 0), node_uint(first, "bytes", 0));
}

void surface_view(struct page *page, struct node result)
{
	page_facts(page, node_get(result, "coverage"), coverage_facts);
	page_plot(page, PLOT_SURFACE, result);
	if (node_count(node_get(result, "defects")))
		list_defects(page, node_get(result, "defects"));
	view_findings(page, result);
}
