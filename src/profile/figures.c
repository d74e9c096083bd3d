#include "profile/figures.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

/* Alignment trims a little off a span that was meant as the whole drive. */
#define WHOLE_DRIVE_SHARE 0.99
/* Queued transfers of this size lose no revolution, so they all give the platter's own rate. */
#define SMALLEST_STREAMING_BLOCK (64 * KIB)

struct node result_identity(struct node result)
{
	return node_has(result, "drive") ? node_get(result, "drive") : result;
}

static void set_conditions(struct node figure, struct node result, const char *section)
{
	struct node when = node_object(figure, "when");

	for (const struct condition *condition = conditions; condition->sections; condition++) {
		struct node value = node_get(node_get(result, "settings"), condition->key);
		if (!node_has(value, NULL))
			value = node_get(node_get(result, "observations"), condition->key);
		if (condition_applies(condition, section) && node_has(value, NULL) &&
		    node_type(value) < NODE_ARRAY)
			node_set_copy(when, condition->key, value);
	}
	double capacity = node_real(result, "observations.capacity_bytes", INFINITY);
	if (node_real(when, "span_bytes", 0) >= WHOLE_DRIVE_SHARE * capacity)
		node_set_int(when, "span_bytes", 0);
	if (text_equal(section, "zones") && node_has(when, "depth"))
		node_set_bool(when, "streaming",
		              node_uint(when, "depth", 0) > 1 &&
		                  node_uint(when, "block_bytes", 0) >= SMALLEST_STREAMING_BLOCK);
}

static struct node start_figure(struct node out, struct node result, const char *section,
                                const char *name)
{
	struct node figure = node_object(out, NULL);

	node_set_text(figure, "section", section);
	node_set_text(figure, "name", name);
	node_set_text(figure, "state", "measured");
	set_conditions(figure, result, section);
	return figure;
}

static void add_fact(const struct figure_type *type, struct node result, struct node out)
{
	struct node fact = node_get(result_identity(result), type->fact_path);
	double ids[MOST_IDS];
	char text[MOST_IDS * 8];
	size_t n_ids = 0;

	if (!node_has(fact, NULL))
		return;
	struct node figure = start_figure(out, result, type->section, type->name);
	if (type->form != FORM_ID_LIST) {
		node_set_copy(figure, "value", fact);
		return;
	}
	node_each (counter, fact)
		if (n_ids < MOST_IDS)
			ids[n_ids++] = node_real(counter.value, "id", 0);
	id_list_text(text, sizeof text, ids, n_ids);
	node_set_text(figure, "value", text);
}

static void add_finding(const struct figure_type *type, struct node result, struct node out)
{
	struct node finding = finding_get(result, type->name);

	if (!node_has(finding, NULL))
		return;
	struct node figure = start_figure(out, result, type->section, type->name);
	node_merge(figure, finding);
	if (type->flags & FIGURE_NEEDS_CLEAN)
		node_set_bool(figure, "clean_start", node_bool(result, "clean_start", false));
}

static void add_iops_row(struct node row, struct node result, struct node out)
{
	char name[40];

	text_format(name, sizeof name, "iops_depth%" PRIu64, node_uint(row, "depth", 0));
	struct node figure = start_figure(out, result, "iops", name);
	node_set_copy(figure, "when.block_bytes", node_get(row, "block_bytes"));
	node_set_copy(figure, "value", node_get(row, "iops"));
	node_set_copy(figure, "low", node_get(row, "iops_low"));
	node_set_copy(figure, "high", node_get(row, "iops_high"));
	node_set_copy(figure, "disqualified", node_get(row, "disqualified"));
}

void figures_add_zone_point(struct node result, uint64_t percent, struct node out)
{
	struct node curve = node_get(result, "zones"), outer = finding_get(result, "outer_rate");
	double offset = node_real(result, "observations.capacity_bytes", NAN) * (double)percent / 100;
	char name[40];

	for (size_t i = 1; i < node_count(curve); i++) {
		struct node left = node_at(curve, i - 1), right = node_at(curve, i);
		double from = node_real(left, "offset", NAN), to = node_real(right, "offset", NAN);
		if (!(offset >= from && offset < to))
			continue;
		double share = (offset - from) / (to - from);
		text_format(name, sizeof name, "rate_at_%" PRIu64, percent);
		struct node figure = start_figure(out, result, "zones", name);
		node_set_real(figure, "value",
		              node_real(left, "rate", NAN) * (1 - share) +
		                  node_real(right, "rate", NAN) * share);
		/* The curve is as sure as its ends. */
		node_set_text(figure, "state", node_text(outer, "state", "inconclusive"));
		node_set_copy(figure, "disqualified", node_get(outer, "disqualified"));
		return;
	}
}

static void add_numbered(const struct figure_type *type, struct node result, struct node out)
{
	if (text_equal(type->section, "iops"))
		node_each (row, node_get(result, "iops"))
			add_iops_row(row.value, result, out);
	else
		for (uint64_t percent = 25; percent < 100; percent += 25)
			figures_add_zone_point(result, percent, out);
}

void figures_collect(struct node result, struct node out)
{
	for (const struct figure_type *type = figure_types; type->section; type++) {
		if (type->fact_path)
			add_fact(type, result, out);
		else if (!text_equal(type->section, "recording") &&
		         !node_text_is(result, "kind", type->section))
			continue;
		else if (type->flags & FIGURE_NUMBERED)
			add_numbered(type, result, out);
		else
			add_finding(type, result, out);
	}
}

bool figure_is_sound(struct node figure)
{
	return finding_state(figure) >= FINDING_LIKELY && node_has(figure, "value") &&
	       !node_has(figure, "disqualified");
}

bool figures_same_quantity(struct node a, struct node b)
{
	return node_text_is(a, "name", node_text(b, "name", NULL)) &&
	       node_text_is(a, "section", node_text(b, "section", NULL));
}

static struct node group_of(struct node groups, struct node figure)
{
	node_each (group, groups)
		if (figures_same_quantity(group.value, figure) &&
		    node_equal(node_get(group.value, "when"), node_get(figure, "when")))
			return group.value;
	struct node group = node_object(groups, NULL);
	node_set_copy(group, "section", node_get(figure, "section"));
	node_set_copy(group, "name", node_get(figure, "name"));
	node_set_copy(group, "when", node_get(figure, "when"));
	return group;
}

/* Simulated units often share a serial, and differ by the keys in their names. */
static void unit_key(struct node result, size_t index, char *out, size_t size)
{
	const char *name = node_bool(result, "simulated", false)
	                       ? node_text(result, "drive_name", node_text(result, "input", ""))
	                       : node_text(result_identity(result), "serial_number", "");

	if (name[0])
		text_copy(out, size, name);
	else
		text_format(out, size, "#%zu", index);
	for (char *dot = strchr(out, '.'); dot; dot = strchr(dot, '.'))
		*dot = '_'; /* it would make a path of the key */
}

static void group_figures(struct node figures, struct node result, size_t index, struct node groups)
{
	char unit[300];

	unit_key(result, index, unit, sizeof unit);
	node_each (figure, figures) {
		if (!figure_is_sound(figure.value))
			continue;
		node_set_uint(figure.value, "result", index);
		node_set_copy(node_object(group_of(groups, figure.value), "units"), unit, figure.value);
	}
}

int figures_group(struct node results, struct node groups, struct error *err)
{
	node_each (result, results) {
		struct tree *scratch;
		if (tree_new(&scratch, err))
			return -1;
		struct node figures = node_array(tree_root(scratch), "figures");
		figures_collect(result.value, figures);
		group_figures(figures, result.value, result.index, groups);
		int rc = tree_check(figures, err);
		tree_free(scratch);
		if (rc)
			return -1;
	}
	return tree_check(groups, err);
}
