/* Reads a profile's INI text into a tree. */
#include <inttypes.h>
#include <string.h>

#include "base/ini_file.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/profile.h"
#include "profile/range.h"
#include "result/settings.h"

enum { MOST_FIGURES = 1000, MOST_PERCENT = 100, DEEPEST_QUEUE = 1024 };

/* Sections are gathered first, since a section's origin may follow its figures. */
struct reader {
	struct lines *lines;
	struct node profile, sections, section;
	size_t n_figures;
};

static int open_section(void *context, const char *title, struct error *err)
{
	struct reader *reader = context;
	char name[32];

	text_format(name, sizeof name, "%.*s", (int)strcspn(title, " \t:"), title);
	struct suggestion meant = {.typed = name};
	suggestion_offer(&meant, "profile");
	for (const struct figure_type *type = figure_types; type->section; type++)
		suggestion_offer(&meant, type->section);
	if (!meant.best || meant.distance)
		return error_set(err, ERROR_USAGE, "unknown section [%s]%s%s%s", name,
		                 meant.best ? "; did you mean [" : "", meant.best ? meant.best : "",
		                 meant.best ? "]?" : "");
	reader->section = node_object(reader->sections, NULL);
	node_set_text(reader->section, "section", meant.best);
	node_set_uint(reader->section, "line", lines_number(reader->lines));
	return tree_check(reader->section, err);
}

static int set_version(struct node profile, const char *value, struct error *err)
{
	uint64_t version;

	if (parse_count(value, &version, err))
		return -1;
	if (version < 1 || version > PROFILE_FORMAT_VERSION)
		return error_set(err, ERROR_USAGE,
		                 "format version %" PRIu64 " is not known; this sgsmr reads up to %d",
		                 version, PROFILE_FORMAT_VERSION);
	node_set_uint(profile, "format_version", version);
	return 0;
}

/* Parses one option into `out`, under the key that its name and type imply. */
static int store_option(const struct option *option, const char *value, struct node out,
                        struct error *err)
{
	const struct option table[] = {*option, {0}};
	union {
		uint64_t number;
		const char *text;
	} field = {0};

	if (option_parse(option, &field, value, err))
		return -1;
	settings_store(table, &field, out);
	return 0;
}

static int set_tolerance(struct node section, const char *value, struct error *err)
{
	char number[32];
	double percent;

	text_format(number, sizeof number, "%.*s", (int)strcspn(value, "%"), value);
	if (!text_ends_with(value, "%") || parse_number(number, &percent, err) || percent < 0 ||
	    percent > MOST_PERCENT)
		return error_set(err, ERROR_USAGE, "'%.40s' is not a share from 0%% to 100%%", value);
	node_set_real(section, "tolerance", percent / 100);
	return 0;
}

static int add_figure(struct reader *reader, const struct figure_type *type, uint64_t number,
                      const char *value, struct error *err)
{
	struct node figure = node_object(node_array(reader->section, "figures"), NULL);

	if (++reader->n_figures > MOST_FIGURES)
		return error_set(err, ERROR_USAGE, "more than the limit of %d figures", MOST_FIGURES);
	node_set_text(figure, "section", type->section);
	node_set_text(figure, "name", type->name);
	if (type->flags & FIGURE_NUMBERED) {
		uint64_t most = type->unit == UNIT_RATE ? MOST_PERCENT - 1 : DEEPEST_QUEUE;
		if (number < 1 || number > most)
			return error_set(err, ERROR_USAGE, "the number must be from 1 to %" PRIu64, most);
		node_set_format(figure, "name", "%s%" PRIu64, type->name, number);
	}
	return range_parse(type, value, figure, err);
}

static const struct option header_keys[] = {
    {"format-version"},
    {"model", OPTION_TEXT},
    {"firmware", OPTION_TEXT},
    {"description", OPTION_TEXT},
    {0},
};

static const struct option origin_keys[] = {
    {"tolerance"},
    {"origin", OPTION_CHOICE,
     .choices = (const char *const[]){"published", "measured", "simulated", NULL}},
    {"source", OPTION_TEXT},
    {"units", OPTION_COUNT, .min = 1},
    {"verified", OPTION_FLAG},
    {0},
};

static const struct condition *find_condition(const char *section, const char *name)
{
	for (const struct condition *condition = conditions; condition->sections; condition++) {
		char key[40];
		text_format(key, sizeof key, "when_%s", condition->option.name);
		if (text_alike(key, name) && condition_applies(condition, section))
			return condition;
	}
	return NULL;
}

static int unknown_key(const char *section, const struct option *table, const char *name,
                       struct error *err)
{
	struct suggestion meant = {.typed = name};

	for (; table->name; table++)
		suggestion_offer(&meant, table->name);
	for (const struct figure_type *type = figure_types; type->section; type++)
		if (text_equal(type->section, section))
			suggestion_offer(&meant, type->name);
	return error_set(err, ERROR_USAGE, "unknown key in [%s]%s%s", section,
	                 meant.best ? "; the nearest is " : "", meant.best ? meant.best : "");
}

static int set_key(struct reader *reader, const char *name, const char *value, struct error *err)
{
	const char *section = node_text(reader->section, "section", "");
	bool in_header = text_equal(section, "profile");
	const struct option *table = in_header ? header_keys : origin_keys;
	const struct option *option = option_find(table, name);
	const struct condition *condition = find_condition(section, name);
	uint64_t number = 0;
	const struct figure_type *type = figure_type_find(section, name, &number);

	if (option == header_keys)
		return set_version(reader->profile, value, err);
	if (option == origin_keys)
		return set_tolerance(reader->section, value, err);
	if (option)
		return store_option(option, value,
		                    in_header ? reader->profile : node_object(reader->section, "origin"),
		                    err);
	if (condition)
		return store_option(&condition->option, text_alike(value, "whole") ? "0" : value,
		                    node_object(reader->section, "when"), err);
	return type ? add_figure(reader, type, number, value, err)
	            : unknown_key(section, table, name, err);
}

static int take_key(void *context, const char *name, const char *value, struct error *err)
{
	struct reader *reader = context;

	if (!node_has(reader->section, NULL))
		return error_set(err, ERROR_USAGE, "%.40s stands before any section, such as [profile]",
		                 name);
	struct node seen = node_array(reader->section, "keys");
	node_each (key, seen)
		if (text_alike(node_text(key.value, NULL, NULL), name))
			return error_set(err, ERROR_USAGE, "%s is given twice in this section", name);
	node_set_text(seen, NULL, name);
	return set_key(reader, name, value, err) ? error_prefix(err, "%.40s", name) : 0;
}

static int check_origin(struct node section, struct error *err)
{
	struct node origin = node_get(section, "origin");

	if (!node_has(origin, "origin"))
		return error_set(err, ERROR_USAGE, "needs `origin = published`, `measured` or `simulated`");
	if (node_text_is(origin, "origin", "published") && !node_has(origin, "source"))
		return error_set(err, ERROR_USAGE, "published figures need their `source`");
	if (node_text_is(origin, "origin", "measured") && !node_has(origin, "units"))
		return error_set(err, ERROR_USAGE, "measured figures need `units`, the number of drives");
	return 0;
}

static void widen(struct node figure, const char *key, double factor)
{
	if (node_has(figure, key) && factor != 1)
		node_set_real(figure, key, node_real(figure, key, 0) * factor);
}

static void adopt_figures(struct node section, struct node figures)
{
	double tolerance = node_real(section, "tolerance", 0);

	node_each (figure, node_get(section, "figures")) {
		widen(figure.value, "low", 1 - tolerance);
		widen(figure.value, "high", 1 + tolerance);
		node_merge(figure.value, node_get(section, "origin"));
		node_merge(node_object(figure.value, "when"), node_get(section, "when"));
		node_set_copy(figures, NULL, figure.value);
	}
}

static int assemble(const struct reader *reader, struct error *err)
{
	const char *name = lines_name(reader->lines);
	size_t n_simulated = 0, n_real = 0;

	if (tree_check(reader->sections, err) || tree_check(reader->profile, err))
		return -1;
	if (!node_has(reader->profile, "format_version") || !node_has(reader->profile, "model"))
		return error_set(err, ERROR_USAGE,
		                 "%s:1: needs [profile] with `format_version` and `model`", name);
	struct node figures = node_array(reader->profile, "figures");
	node_each (section, reader->sections) {
		if (!node_has(section.value, "figures"))
			continue;
		++*(node_text_is(section.value, "origin.origin", "simulated") ? &n_simulated : &n_real);
		int rc = check_origin(section.value, err);
		if (!rc && n_simulated && n_real)
			rc = error_set(err, ERROR_USAGE, "simulated and real figures never mix in a profile");
		if (rc)
			return error_prefix(err, "%s:%" PRIu64 ": [%s]", name,
			                    node_uint(section.value, "line", 0),
			                    node_text(section.value, "section", ""));
		adopt_figures(section.value, figures);
	}
	node_set_bool(reader->profile, "simulated", n_simulated);
	node_set_text(reader->profile, "path", name);
	return tree_check(reader->profile, err);
}

int profile_read(struct lines *lines, struct node profile, struct error *err)
{
	static const struct ini_handlers handlers = {open_section, take_key};
	struct tree *scratch;

	if (tree_new(&scratch, err))
		return -1;
	struct reader reader = {lines, profile, node_array(tree_root(scratch), "sections")};
	int rc = ini_read(lines, &handlers, &reader, err) ? -1 : assemble(&reader, err);
	tree_free(scratch);
	return rc;
}

int profile_load(const char *path, struct node profile, struct error *err)
{
	struct lines *lines;

	if (lines_open(path, INI_LARGEST_FILE, &lines, err))
		return -1;
	int rc = profile_read(lines, profile, err);
	lines_close(lines);
	return rc;
}
