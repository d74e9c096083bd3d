/* The page as a folder of charts, each a file that stands alone. Words are left out. */
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "report/draft.h"
#include "report/pages/backend.h"
#include "report/pages/markup.h"

enum { PADDING = 20, HEADER = 66, LEGEND_ROW = 20, SWATCH_GAP = 6, ENTRY_GAP = 18 };

/* Returns the height of the legend, and writes it unless `out` is NULL. */
static int lay_legend(FILE *out, const struct chart *chart, int top, int width)
{
	int x = PADDING, rows = 0;

	for (size_t i = 0; i < chart->n_series; i++) {
		const struct series *series = &chart->series[i];
		int needed =
		    SVG_SWATCH_WIDTH + SWATCH_GAP + (int)strlen(series->label) * SVG_CHARACTER_WIDTH;
		if (!svg_in_legend(series))
			continue;
		if (!rows || x + needed > width - PADDING) {
			x = PADDING;
			rows++;
		}
		if (out) {
			fprintf(out, "<g transform=\"translate(%d %d)\">", x, top + (rows - 1) * LEGEND_ROW);
			svg_swatch(out, series);
			fprintf(out, "<text x=\"%d\" y=\"10\">", SVG_SWATCH_WIDTH + SWATCH_GAP);
			markup_string(out, series->label);
			fputs("</text></g>\n", out);
		}
		x += needed + ENTRY_GAP;
	}
	return rows * LEGEND_ROW;
}

static void put_line(FILE *out, const char *attributes, int y, const char *text)
{
	fprintf(out, "<text %s x=\"%d\" y=\"%d\">", attributes, PADDING, y);
	markup_string(out, text);
	fputs("</text>\n", out);
}

static void put_document(FILE *out, const struct chart *chart)
{
	struct svg_plot plot;

	svg_plot_init(&plot, chart);
	int width = 2 * PADDING + plot.left_margin + SVG_PLOT_WIDTH + SVG_RIGHT_MARGIN;
	int legend_top = HEADER + plot.height + SWATCH_GAP;
	int caption_top = legend_top + lay_legend(NULL, chart, legend_top, width);
	int height = caption_top + (chart->caption[0] ? LEGEND_ROW : 0) + PADDING / 2;
	fprintf(out,
	        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" role=\"img\" width=\"%d\" "
	        "height=\"%d\" viewBox=\"0 0 %d %d\">\n",
	        width, height, width, height);
	markup_element(out, "title", "", chart->title);
	fprintf(out, "\n<style>%s</style>\n", svg_style);
	fputs("<rect class=\"paper\" width=\"100%\" height=\"100%\" rx=\"8\"/>\n", out);
	put_line(out, "class=\"strong\" font-size=\"17\"", 32, chart->title);
	put_line(out, "class=\"soft\"", 51, chart->subject);
	fprintf(out, "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" overflow=\"visible\">\n",
	        PADDING + plot.left_margin, HEADER, SVG_PLOT_WIDTH, plot.height);
	svg_plot_write(out, &plot);
	fputs("</svg>\n", out);
	lay_legend(out, chart, legend_top, width);
	if (chart->caption[0])
		put_line(out, "class=\"soft\"", caption_top + 12, chart->caption);
	fputs("</svg>\n", out);
}

static int save_chart(struct page *page, const struct chart *chart, struct error *err)
{
	char name[96], path[PATH_MAX];
	struct draft draft;

	text_format(name, sizeof name, "%02zu-%s.svg", page->n_charts + 1, chart->name);
	if (path_join(path, page->folder, name, err) < 0 || draft_open(&draft, err) < 0)
		return -1;
	put_document(draft.stream, chart);
	if (draft_save(&draft, path, err) < 0)
		return -1;
	node_set_text(page->files, NULL, path);
	return 0;
}

static void put_chart(struct page *page, const struct chart *chart)
{
	if (!page->failure.kind)
		save_chart(page, chart, &page->failure);
}

int page_open_svg_files(const char *folder, struct node files, struct page **page,
                        struct error *err)
{
	static const struct page_backend backend = {.chart = put_chart, .pictorial = true};

	if (folder_make(folder, err) < 0 || page_open(&backend, NULL, page, err) < 0)
		return -1;
	(*page)->folder = folder;
	(*page)->files = files;
	return 0;
}
