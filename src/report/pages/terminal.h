/* Measuring, wrapping and colouring text for whatever is at the other end of a stream. */
#pragma once

#include "report/pages/backend.h"

/* Parameters of the "select graphic rendition" sequence. */
#define INK_NONE ""
#define INK_BOLD "1"
#define INK_DIM "2"

/* From the stream and from COLUMNS, NO_COLOR, TERM, LC_ALL, LC_CTYPE and LANG. */
struct terminal terminal_detect(FILE *out);

/* The columns that `length` bytes of printable UTF-8 take. */
size_t terminal_columns(const struct terminal *terminal, const char *text, size_t length);
/* How many bytes of `text` make a line of `width`. A longer word stays whole. */
size_t terminal_fit(const struct terminal *terminal, const char *text, size_t width);

const char *tone_ink(enum tone tone);
void terminal_put(struct page *page, const char *ink, const char *text, size_t length);
void terminal_pad(struct page *page, size_t columns);
/* Writes from column `indent`, where the cursor is, and ends the last line. */
void terminal_wrap(struct page *page, const char *ink, const char *text, size_t indent);

void text_grid(struct page *page, const struct grid *grid);
void text_chart(struct page *page, const struct chart *chart);
