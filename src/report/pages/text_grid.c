/* Facts, figures and tables as text that fits the terminal. */
#include <string.h>

#include "base/text.h"
#include "report/pages/terminal.h"

enum { MARGIN = 2, GAP = 2 };

static size_t width_of(const struct page *page, const char *text)
{
	return terminal_columns(&page->terminal, text, strlen(text));
}

/* The column at which values start. A label that is too long for it gets a line of its own. */
static size_t value_column(const struct page *page, const struct cell *labels, size_t count,
                           size_t stride)
{
	size_t widest = 0;

	for (size_t i = 0; i < count; i++) {
		size_t width = width_of(page, labels[i * stride].text);
		if (width <= page->terminal.width / 2)
			widest = MAX(widest, width);
	}
	return MARGIN + widest + GAP;
}

static void put_fact(struct page *page, const char *label, const char *ink, const char *value,
                     size_t column)
{
	size_t used = MARGIN + width_of(page, label);

	terminal_pad(page, MARGIN);
	if (used + GAP > column) {
		terminal_wrap(page, INK_NONE, label, MARGIN);
		used = 0;
	} else {
		terminal_put(page, INK_NONE, label, strlen(label));
	}
	terminal_pad(page, value[0] ? column - used : 0);
	terminal_wrap(page, ink, value, column);
}

static void put_figure(struct page *page, const struct cell *row, size_t column)
{
	char text[PAGE_LONGEST_TEXT];
	const char *range = row[FIGURE_RANGE].text, *state = row[FIGURE_STATE].text;

	text_copy(text, sizeof text, row[FIGURE_VALUE].text);
	if (range[0] || state[0])
		text_append(text, sizeof text, " (%s%s%s)", state, range[0] && state[0] ? ", " : "", range);
	put_fact(page, row[FIGURE_LABEL].text, INK_BOLD, text, column);
	if (row[FIGURE_WHY].text[0]) {
		terminal_pad(page, column);
		terminal_wrap(page, INK_DIM, row[FIGURE_WHY].text, column);
	}
}

struct layout {
	size_t width[GRID_MOST_COLUMNS];
	size_t least[GRID_MOST_COLUMNS];
};

static size_t longest_word(const struct page *page, const char *text)
{
	size_t longest = 0;

	while (*text) {
		size_t length = strcspn(text, " ");
		size_t width = terminal_columns(&page->terminal, text, length);
		longest = MAX(longest, width);
		text += length + strspn(text + length, " ");
	}
	return longest;
}

/* Narrows the widest columns that can wrap. False when the table still does not fit. */
static bool lay_out(const struct page *page, const struct grid *grid, struct layout *layout)
{
	size_t total = MARGIN + GAP * (grid->n_columns - 1);

	for (size_t i = 0; i < grid->n_cells; i++) {
		size_t column = i % grid->n_columns, width = width_of(page, grid->cells[i].text);
		bool keep_whole = grid->numeric[column] && i >= grid->n_columns;
		size_t least = keep_whole ? width : longest_word(page, grid->cells[i].text);
		layout->width[column] = MAX(layout->width[column], width);
		layout->least[column] = MAX(layout->least[column], least);
	}
	for (size_t column = 0; column < grid->n_columns; column++)
		total += layout->width[column];
	for (; total > page->terminal.width; total--) {
		size_t *widest = NULL;
		for (size_t column = 0; column < grid->n_columns; column++) {
			size_t *width = &layout->width[column];
			if (*width > layout->least[column] && (!widest || *width > *widest))
				widest = width;
		}
		if (!widest)
			return false;
		--*widest;
	}
	return true;
}

static void put_row(struct page *page, const struct grid *grid, const struct layout *layout,
                    size_t row)
{
	const struct cell *cells = grid_row(grid, row);
	size_t done[GRID_MOST_COLUMNS] = {0};

	for (bool more = true; more; fputc('\n', page->out)) {
		size_t owed = MARGIN; /* blanks are written only when text follows them */
		more = false;
		for (size_t i = 0; i < grid->n_columns; i++) {
			const char *text = cells[i].text + done[i];
			size_t length = terminal_fit(&page->terminal, text, layout->width[i]);
			size_t used = terminal_columns(&page->terminal, text, length);
			size_t spare = layout->width[i] - MIN(used, layout->width[i]);
			if (length) {
				terminal_pad(page, owed + (grid->numeric[i] ? spare : 0));
				terminal_put(page, row ? tone_ink(cells[i].tone) : INK_DIM, text, length);
				owed = GAP + (grid->numeric[i] ? 0 : spare);
			} else {
				owed += spare + GAP;
			}
			done[i] += length + strspn(text + length, " ");
			more = more || cells[i].text[done[i]];
		}
	}
}

/* For a table too wide to wrap: each row becomes a list of facts. */
static void put_stacked(struct page *page, const struct grid *grid)
{
	size_t column = value_column(page, grid->cells, grid->n_columns, 1);

	for (size_t row = 1; row < grid_rows(grid); row++) {
		const struct cell *cells = grid_row(grid, row);
		if (row > 1)
			fputc('\n', page->out);
		for (size_t i = 0; i < grid->n_columns; i++)
			if (cells[i].text[0])
				put_fact(page, grid->cells[i].text, tone_ink(cells[i].tone), cells[i].text, column);
	}
}

static void put_table(struct page *page, const struct grid *grid)
{
	struct layout layout = {{0}};

	if (!lay_out(page, grid, &layout)) {
		put_stacked(page, grid);
		return;
	}
	for (size_t row = 0; row < grid_rows(grid); row++)
		put_row(page, grid, &layout, row);
}

void text_grid(struct page *page, const struct grid *grid)
{
	if (grid->block == BLOCK_TABLE) {
		put_table(page, grid);
		return;
	}
	size_t column = value_column(page, grid->cells, grid_rows(grid), grid->n_columns);
	for (size_t i = 0; i < grid_rows(grid); i++) {
		const struct cell *row = grid_row(grid, i);
		if (grid->block == BLOCK_FIGURES)
			put_figure(page, row, column);
		else
			put_fact(page, row[0].text, tone_ink(row[1].tone), row[1].text, column);
	}
}
