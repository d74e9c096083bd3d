#include "report/view.h"

void report_view(struct page *page, struct node result)
{
	struct node charts = node_get(result, "svg_files");

	page_heading(page, "Written");
	if (node_has(result, "html_file"))
		page_code(page, "%s", node_text(result, "html_file", ""));
	if (node_has(result, "markdown_file"))
		page_code(page, "%s", node_text(result, "markdown_file", ""));
	node_each (chart, charts)
		page_code(page, "%s", node_text(chart.value, NULL, ""));
	if (node_has(charts, NULL) && !node_count(charts))
		page_paragraph(page, "No SVG file: these inputs have nothing to draw.");
}
