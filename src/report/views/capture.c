#include "report/view.h"

void capture_view(struct page *page, struct node result)
{
	const char *folder = node_text(result, "folder", "");

	page_paragraph(page, "Saved %zu replies in %s. %s", node_count(node_get(result, "files")),
	               folder,
	               node_bool(result, "anonymized", false)
	                   ? "The serial number and WWN in them are made up."
	                   : "They hold the serial number and WWN; --anonymize leaves those out.");
	page_paragraph(page, "Name the drive dump:%s to identify it or read its health from them.",
	               folder);
}
