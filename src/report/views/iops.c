#include "base/text.h"
#include "report/view.h"

static const struct field workload_facts[] = {
    {"Pattern", "pattern"},
    {"Span", "span_bytes", FIELD_CAPACITY},
    {"Share of the drive", "span_share", FIELD_SHARE},
    {0},
};

static const struct field columns[] = {
    {"Depth", "depth"},
    {"Achieved", "achieved_depth", .detail = true},
    {"Block", "block_bytes"},
    {"IOPS", "iops"},
    {"Low", "iops_low", .detail = true},
    {"High", "iops_high", .detail = true},
    {"Median", "p50_us"},
    {"p99", "p99_us"},
    {"p99.9", "p999_us", .detail = true},
    {"Max", "max_us"},
    {0},
};

/* A report of fio's has no intervals, but jobs that differ. */
static const struct field job_columns[] = {
    {"Job", "job"},           {"Does", "operation"}, {"Depth", "depth"},
    {"Block", "block_bytes"}, {"IOPS", "iops"},      {"Median", "p50_us"},
    {"p99", "p99_us"},        {"Max", "max_us"},     {0},
};

/* One line for each run of rows with the same reason. */
static void list_objections(struct page *page, struct node rows)
{
	for (size_t first = 0, end = 0; first < node_count(rows); first = end) {
		const char *reason = node_text(node_at(rows, first), "disqualified", "");
		while (end < node_count(rows) &&
		       text_equal(node_text(node_at(rows, end), "disqualified", ""), reason))
			end++;
		if (reason[0] && end - first > 1)
			page_aside(page, "Rows %zu to %zu cannot be compared with a model's profile: %s.",
			           first + 1, end, reason);
		else if (reason[0])
			page_aside(page, "Row %zu cannot be compared with a model's profile: %s.", end, reason);
	}
}

/* They may differ in more than their depth, so no line joins them. */
static bool holds_other_jobs(struct node rows)
{
	node_each (row, rows)
		if (node_has(row.value, "disqualified") &&
		    !text_equal(node_text(row.value, "job", ""), node_text(rows, "0.job", "")))
			return true;
	return false;
}

void iops_view(struct page *page, struct node result)
{
	struct node workload = node_get(result, "workload"), rows = node_get(result, "iops");

	page_facts(page, workload, workload_facts);
	if (node_has(workload, NULL) &&
	    (!node_text_is(workload, "pattern", "random reads") || page_wants_details(page)))
		page_fact(page, "Write cache", "%s",
		          !node_has(workload, "write_cache")          ? "unknown"
		          : node_bool(workload, "write_cache", false) ? "on"
		                                                      : "off");
	page_table(page, rows, node_has(rows, "0.job") ? job_columns : columns);
	list_objections(page, rows);
	if (!holds_other_jobs(rows))
		page_plot(page, PLOT_IOPS, result);
	page_plot(page, PLOT_SEEK, result);
	view_findings(page, result);
}
