/* A report: any number of results on one page. */
#pragma once

#include "report/page.h"

/* Gives each of the array `results`, which carry their "input", a "title" and an "anchor". */
void document_name_results(struct node results);
void document_title(char *out, size_t size, struct node results);
/* One result is shown alone. Several get a table and shared charts first, then a sheet each. */
void document_lay_out(struct page *page, struct node results);
/* How many of them are simulated. */
size_t document_count_simulated(struct node results);
