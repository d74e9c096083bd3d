#include "report/view.h"

static const struct field range_columns[] = {
    {"From", "offset", FIELD_CAPACITY}, {"Outer", "outer_rate"}, {"Inner", "inner_rate"}, {0}};

void zones_view(struct page *page, struct node result)
{
	bool relative = node_text_is(result, "offset_unit", "percent");
	enum field_style place = relative ? FIELD_PLAIN : FIELD_CAPACITY;
	const char *suffix = relative ? "%" : NULL;
	const struct field dip_columns[] = {
	    {"From", "offset", place, suffix}, {"To", "last_offset", place, suffix}, {"Rate", "rate"},
	    {"Expected", "expected_rate"},     {"Measured again", "confirmed"},      {0},
	};

	page_plot(page, PLOT_ZONES, result);
	view_findings(page, result);
	if (node_count(node_get(result, "ranges")) > 1) {
		page_heading(page, "Ranges");
		page_table(page, node_get(result, "ranges"), range_columns);
	}
	if (node_count(node_get(result, "dips"))) {
		page_heading(page, "Dips");
		page_table(page, node_get(result, "dips"), dip_columns);
	}
}
