/* The page as one HTML file that needs no script and no other file. */
#include <string.h>

#include "base/text.h"
#include "report/pages/backend.h"
#include "report/pages/html_style.h"
#include "report/pages/markup.h"

/* A table cell of more characters than this is a sentence, which needs a wide column. */
enum { LONG_CELL = 40 };
/* Beside a sentence, a phone has room for no more columns than this. */
enum { PHONE_COLUMNS = 2 };
/* A figure of more characters than this is a phrase, which large type would spread over lines. */
enum { LONGEST_LARGE_FIGURE = 16 };

/* Messages put commands between backticks. */
static void put_sentence(FILE *out, const char *text)
{
	const char *open, *close;

	while ((open = strchr(text, '`')) && (close = strchr(open + 1, '`'))) {
		markup_text(out, text, (size_t)(open - text));
		fputs("<code>", out);
		markup_text(out, open + 1, (size_t)(close - open - 1));
		fputs("</code>", out);
		text = close + 1;
	}
	markup_string(out, text);
}

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	put_sentence(out, text);
	fputs(after, out);
}

static void put_badge(FILE *out, enum tone tone, const char *word)
{
	static const char *const classes[] = {" class=\"badge\"", " class=\"badge good\"",
	                                      " class=\"badge doubt\"", " class=\"badge bad\""};

	markup_element(out, "span", classes[tone], word);
}

/* Anchors come from serials and file names. Hex keeps different ones different. */
static void put_anchor(FILE *out, const char *anchor)
{
	for (; *anchor; anchor++) {
		unsigned char c = (unsigned char)*anchor;
		bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
		if (plain || c == '-')
			fputc(c, out);
		else
			fprintf(out, "_%02x", c);
	}
}

static void begin(struct page *page, enum block block)
{
	if (page->previous == BLOCK_ITEM && block != BLOCK_ITEM)
		fputs("</ul>\n", page->out);
	if (page->previous != BLOCK_ITEM && block == BLOCK_ITEM)
		fputs("<ul>\n", page->out);
}

static void put_section(FILE *out, const struct words *words)
{
	fputs("<h2", out);
	if (words->tag[0]) {
		fputs(" id=\"", out);
		put_anchor(out, words->tag);
		fputc('"', out);
	}
	fputc('>', out);
	markup_string(out, words->text);
	fputs("</h2>\n", out);
}

static void put_words(struct page *page, const struct words *words)
{
	static const char *const wrappers[][2] = {
	    [BLOCK_HEADING] = {"<h3>", "</h3>\n"},
	    [BLOCK_LEAD] = {"<p class=\"lead\">", "</p>\n"},
	    [BLOCK_PARAGRAPH] = {"<p>", "</p>\n"},
	    [BLOCK_ASIDE] = {"<p class=\"aside\">", "</p>\n"},
	};
	FILE *out = page->out;

	begin(page, words->block);
	switch (words->block) {
	case BLOCK_MARK:
		put_between(out, "<p class=\"mark\"><b>", words->tag, ":</b> ");
		put_between(out, "", words->text, "</p>\n");
		break;
	case BLOCK_SECTION:
		put_section(out, words);
		break;
	case BLOCK_CODE:
		markup_element(out, "pre", "", words->text);
		break;
	case BLOCK_ITEM:
		put_between(out, "<li>", words->text, "");
		if (words->tag[0])
			put_between(out, " <small>", words->tag, "</small>");
		fputs("</li>\n", out);
		break;
	case BLOCK_BADGE:
		fputs("<p>", out);
		put_badge(out, words->tone, words->tag);
		put_between(out, " ", words->text, "</p>\n");
		break;
	case BLOCK_BREAK:
		if (page->previous != BLOCK_NONE && page->previous != BLOCK_BREAK)
			fputs("</article>\n<article>\n", out);
		break;
	default:
		put_between(out, wrappers[words->block][0], words->text, wrappers[words->block][1]);
	}
}

static void put_cell(FILE *out, const struct cell *cell)
{
	if (cell->link) {
		fputs("<a href=\"#", out);
		put_anchor(out, cell->link);
		fputs("\">", out);
	}
	if (cell->tone != TONE_PLAIN)
		put_badge(out, cell->tone, cell->text);
	else
		put_sentence(out, cell->text);
	if (cell->link)
		fputs("</a>", out);
}

static void put_fact(FILE *out, const struct cell *row)
{
	put_between(out, "<dt>", row[0].text, "</dt><dd>");
	put_cell(out, &row[1]);
	fputs("</dd>\n", out);
}

static void put_figure(FILE *out, const struct cell *row)
{
	put_between(out, "<div><dt>", row[FIGURE_LABEL].text, " ");
	if (row[FIGURE_STATE].text[0])
		put_badge(out, row[FIGURE_STATE].tone, row[FIGURE_STATE].text);
	fputs(row[FIGURE_VALUE].tone == TONE_DOUBT ? "</dt><dd class=\"open\">" : "</dt><dd>", out);
	bool is_phrase = strlen(row[FIGURE_VALUE].text) > LONGEST_LARGE_FIGURE;
	put_between(out, is_phrase ? "<b class=\"phrase\">" : "<b>", row[FIGURE_VALUE].text, "</b>");
	if (row[FIGURE_RANGE].text[0])
		put_between(out, " <small>", row[FIGURE_RANGE].text, "</small>");
	put_between(out, "</dd><dd class=\"aside\">", row[FIGURE_WHY].text, "</dd></div>\n");
}

static bool is_wordy(const struct grid *grid)
{
	for (size_t i = 0; i < grid->n_cells; i++)
		if (strlen(grid->cells[i].text) > LONG_CELL && grid->n_columns > PHONE_COLUMNS)
			return true;
	return false;
}

/* On a phone, a table of sentences becomes a list whose cells name their columns. */
static void put_table(FILE *out, const struct grid *grid)
{
	bool wordy = is_wordy(grid);

	fprintf(out, "<div class=\"scroll\"><table%s>\n<thead>", wordy ? " class=\"wordy\"" : "");
	for (size_t row = 0; row < grid_rows(grid); row++) {
		const struct cell *cells = grid_row(grid, row);
		const char *tag = row ? "td" : "th";
		fputs("<tr>", out);
		for (size_t i = 0; i < grid->n_columns; i++) {
			const char *class = strlen(cells[i].text) > LONG_CELL ? " class=\"long\"" : "";
			fprintf(out, "<%s%s", tag, grid->numeric[i] ? " class=\"number\"" : class);
			if (wordy && row) {
				fputs(" data-column=\"", out);
				markup_string(out, grid->cells[i].text);
				fputc('"', out);
			}
			fputc('>', out);
			put_cell(out, &cells[i]);
			fprintf(out, "</%s>", tag);
		}
		fputs(row ? "</tr>\n" : "</tr></thead>\n", out);
	}
	fputs("</table></div>\n", out);
}

static void put_grid(struct page *page, const struct grid *grid)
{
	bool facts = grid->block == BLOCK_FACTS;

	begin(page, grid->block);
	if (grid->block == BLOCK_TABLE) {
		put_table(page->out, grid);
		return;
	}
	fprintf(page->out, "<dl class=\"%s\">\n", facts ? "facts" : "figures");
	for (size_t row = 0; row < grid_rows(grid); row++)
		(facts ? put_fact : put_figure)(page->out, grid_row(grid, row));
	fputs("</dl>\n", page->out);
}

static void put_legend(FILE *out, const struct chart *chart)
{
	fputs("<ul class=\"legend\">", out);
	for (size_t i = 0; i < chart->n_series; i++) {
		if (!svg_in_legend(&chart->series[i]))
			continue;
		fprintf(out, "<li><svg class=\"chart\" width=\"%d\" height=\"12\" aria-hidden=\"true\">",
		        SVG_SWATCH_WIDTH);
		svg_swatch(out, &chart->series[i]);
		fputs("</svg>", out);
		markup_string(out, chart->series[i].label);
		fputs("</li>\n", out);
	}
	fputs("</ul>", out);
}

static void put_chart(struct page *page, const struct chart *chart)
{
	FILE *out = page->out;
	struct svg_plot plot;

	begin(page, BLOCK_CHART);
	svg_plot_init(&plot, chart);
	fprintf(out, "<figure data-chart=\"%s\">", chart->name);
	markup_element(out, "figcaption", "", chart->title);
	fprintf(out,
	        "<div style=\"padding:0 %dpx 0 %dpx\"><svg class=\"chart\" width=\"100%%\" "
	        "height=\"%d\" role=\"img\" aria-label=\"",
	        SVG_RIGHT_MARGIN, plot.left_margin, plot.height);
	markup_string(out, chart->title);
	fputs("\">\n", out);
	svg_plot_write(out, &plot);
	fputs("</svg></div>\n", out);
	put_legend(out, chart);
	if (chart->caption[0])
		markup_element(out, "p", " class=\"aside\"", chart->caption);
	fputs("</figure>\n", out);
}

static void finish(struct page *page)
{
	begin(page, BLOCK_NONE);
	fputs("</article>\n</main>\n<footer>Made by sgsmr " SGSMR_VERSION
	      "</footer>\n</body>\n</html>\n",
	      page->out);
}

int page_open_html(FILE *out, const char *title, struct page **page, struct error *err)
{
	static const struct page_backend backend = {put_words, put_grid, put_chart, finish,
	                                            .pictorial = true};
	char printable[512];

	if (page_open(&backend, out, page, err) < 0)
		return -1;
	text_sanitize(printable, sizeof printable, title, strlen(title));
	fputs("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
	      "<link rel=\"icon\" href=\"data:,\">\n",
	      out);
	markup_element(out, "title", "", printable);
	fprintf(out, "\n<style>\n%s%s\n</style>\n</head>\n<body>\n", html_style, svg_style);
	markup_element(out, "h1", "", printable);
	fputs("\n<main>\n<article>\n", out);
	return 0;
}
