/*
 * A page is where a result is laid out. Views put blocks on it; its back end makes text, HTML or
 * Markdown of them and does all escaping.
 */
#pragma once

#include <stdio.h>

#include "result/finding.h"

struct page;

enum plot {
	PLOT_THROUGHPUT,  /* "throughput": [{bytes, seconds, rate, low_rate, high_rate}] */
	PLOT_SWEEP,       /* "sweep": [{chunk_bytes, cache_bytes, cache_writes}] */
	PLOT_ZONES,       /* "zones" and "zone_samples": [{offset, rate}] */
	PLOT_IOPS,        /* "iops" */
	PLOT_SEEK,        /* "seek_curve": [{distance, seconds}], distance as a share of the drive */
	PLOT_SURFACE,     /* "regions": [{offset, bytes, rate, max_seconds, state}] */
	PLOT_RECOVERY,    /* "recovery_curve": [{idle_seconds, clean_share}] */
	PLOT_TEMPERATURE, /* "ata_sct_temperature_history" */
};

/* A labelled value in a tree: a line of facts, or a table's column. Lists end with {0}. */
struct field {
	const char *label;
	const char *path; /* its last key implies the unit, as in unit_of_key() */
};

/* Text for a terminal or a pipe; it finds width, colour and character set by itself. */
MUST_CHECK int page_open_text(FILE *out, struct page **page, struct error *err);
/* Finishes and frees the page. Fails if anything could not be laid out. */
MUST_CHECK int page_close(struct page *page, struct error *err);

void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_paragraph(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_item(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* Neighbouring facts line up. */
void page_fact(struct page *page, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);
/* One fact for each field that `node` has. */
void page_facts(struct page *page, struct node node, const struct field *fields);
/* `rows` is an array of objects. Columns that no row has are left out, and so is an empty table. */
void page_table(struct page *page, struct node rows, const struct field *columns);
/* Draws nothing when the result lacks the data. */
void page_plot(struct page *page, enum plot plot, struct node result);
