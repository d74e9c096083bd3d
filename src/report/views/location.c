#include "report/view.h"

void location_view(struct page *page, struct node result)
{
	static const struct field columns[] = {
	    {"Offset", "offset", FIELD_CAPACITY},
	    {"Reads", "reads"},
	    {"Mean time", "mean_seconds"},
	    {0},
	};

	view_findings(page, result);
	if (node_count(node_get(result, "fragmented_reads")))
		page_heading(page, "Fragmented reads");
	page_table(page, node_get(result, "fragmented_reads"), columns);
}
