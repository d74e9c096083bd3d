/* The page as Markdown, for a ticket. Charts are left out. */
#include <string.h>

#include "report/pages/backend.h"

static void put_escaped(FILE *out, const char *text)
{
	text += strspn(text, " "); /* indentation would start a code block */
	const char *after_digits = text + strspn(text, "0123456789");

	for (const char *c = text; *c; c++) {
		bool starts_list = c == after_digits && c != text && strchr(".)", *c) && c[1] == ' ';
		if (*c == '<' || *c == '>' || *c == '&') {
			fputs(*c == '<' ? "&lt;" : *c == '>' ? "&gt;" : "&amp;", out);
			continue;
		}
		if (strchr("\\`*_[]|#~$@", *c) || (c == text && strchr("-+=", *c)) || starts_list)
			fputc('\\', out);
		fputc(*c, out);
	}
}

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	put_escaped(out, text);
	fputs(after, out);
}

static void put_code(FILE *out, const char *text)
{
	/* One line cannot close a fence of the other kind. */
	const char *fence = text[strspn(text, " ")] == '`' ? "~~~" : "```";

	fprintf(out, "%s\n%s\n%s\n", fence, text, fence);
}

static void separate(struct page *page, enum block block)
{
	if (page->previous != BLOCK_NONE && (block != BLOCK_ITEM || page->previous != BLOCK_ITEM))
		fputc('\n', page->out);
}

static void put_words(struct page *page, const struct words *words)
{
	FILE *out = page->out;

	separate(page, words->block);
	switch (words->block) {
	case BLOCK_MARK:
	case BLOCK_BADGE:
		put_between(out, "**", words->tag, words->text[0] ? "**: " : "**");
		put_between(out, "", words->text, "\n");
		break;
	case BLOCK_SECTION:
	case BLOCK_HEADING:
		put_between(out, words->block == BLOCK_SECTION ? "## " : "### ", words->text, "\n");
		break;
	case BLOCK_CODE:
		put_code(out, words->text);
		break;
	case BLOCK_ITEM:
		put_between(out, "- ", words->text, words->tag[0] ? " " : "");
		put_between(out, "", words->tag, "\n");
		break;
	case BLOCK_BREAK:
		fputs("---\n", out);
		break;
	default:
		put_between(out, "", words->text, "\n");
	}
}

static void put_row(FILE *out, const struct cell *cells, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_between(out, "| ", cells[i].text, " ");
	fputs("|\n", out);
}

static void put_grid(struct page *page, const struct grid *grid)
{
	FILE *out = page->out;

	separate(page, grid->block);
	if (grid->block == BLOCK_TABLE)
		put_row(out, grid->cells, grid->n_columns);
	else if (grid->block == BLOCK_FIGURES)
		fputs("| Finding | Value | Interval | State | Evidence |\n", out);
	else
		fputs("| | |\n", out);
	for (size_t i = 0; i < grid->n_columns; i++)
		fputs(grid->numeric[i] ? "| --: " : "| --- ", out);
	fputs("|\n", out);
	for (size_t row = grid->block == BLOCK_TABLE; row < grid_rows(grid); row++)
		put_row(out, grid_row(grid, row), grid->n_columns);
}

int page_open_markdown(FILE *out, struct page **page, struct error *err)
{
	static const struct page_backend backend = {put_words, put_grid};

	return page_open(&backend, out, page, err);
}
