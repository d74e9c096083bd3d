#include "report/view.h"

void recover_view(struct page *page, struct node result)
{
	view_findings(page, result);
	page_plot(page, PLOT_RECOVERY, result);
}
