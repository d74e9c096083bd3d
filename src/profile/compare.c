#include "profile/compare.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "profile/figures.h"
#include "profile/learn.h"

/* Two runs on one drive differ by this much for reasons that no interval sees, such as heat. */
#define REPEATABILITY 0.02

static int summarize_group(struct node group, struct node figures, struct error *err)
{
	struct node figure = node_object(figures, NULL);
	struct consensus consensus;
	size_t n_units;

	node_set_copy(figure, "section", node_get(group, "section"));
	node_set_copy(figure, "name", node_get(group, "name"));
	node_set_copy(figure, "when", node_get(group, "when"));
	if (figure_type_of(group)->flags & FIGURE_EXACT) {
		node_set_copy(figure, "value", group_commonest(group, &n_units));
		return 0;
	}
	if (group_consensus(group, &consensus, err))
		return -1;
	node_set_real(figure, "value", consensus.centre);
	node_set_real(figure, "margin", consensus.margin);
	return 0;
}

/* A closed range stands for its middle. An open one gives nothing to compare. */
static void summarize_expectation(struct node expected, struct node figures)
{
	double low = node_real(expected, "low", NAN), high = node_real(expected, "high", NAN);

	if (!node_has(expected, "value") && isnan(low + high))
		return;
	struct node figure = node_object(figures, NULL);
	node_merge(figure, expected);
	if (low == high) {
		node_set_copy(figure, "value", node_get(expected, "low"));
	} else if (low < high) {
		node_set_real(figure, "value", (low + high) / 2);
		node_set_real(figure, "margin", (high - low) / 2);
	}
}

/* Fills out."figures" with one {section, name, when, value, margin} for each figure of a side. */
static int summarize_side(struct node side, struct node out, struct error *err)
{
	struct node figures = node_array(out, "figures"), groups = node_array(out, "groups");

	node_each (expected, node_get(side, "profile.figures"))
		summarize_expectation(expected.value, figures);
	if (figures_group(node_get(side, "results"), groups, err))
		return -1;
	node_each (group, groups)
		if (summarize_group(group.value, figures, err))
			return -1;
	return tree_check(out, err);
}

static void set_words_missing_from(struct node row, const char *key, const char *words,
                                   const char *other)
{
	char word[16];

	for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' ')) {
		text_format(word, sizeof word, "%.*s", (int)length, words);
		if (!strstr(other, word))
			node_set_text(node_array(row, key), NULL, word);
	}
}

static struct node add_difference(struct node result, const char *name, struct node a,
                                  struct node b)
{
	struct node row = node_object(node_array(result, "differences"), NULL);

	node_set_text(row, "name", name);
	node_set_copy(row, "a", a);
	node_set_copy(row, "b", b);
	return row;
}

static void compare_exact(struct node a, struct node b, struct node result)
{
	if (node_equal(node_get(a, "value"), node_get(b, "value")))
		return;
	struct node row = add_difference(result, node_text(a, "name", ""), node_get(a, "value"),
	                                 node_get(b, "value"));
	if (figure_type_of(a)->form != FORM_ID_LIST)
		return;
	set_words_missing_from(row, "added", node_text(b, "value", ""), node_text(a, "value", ""));
	set_words_missing_from(row, "removed", node_text(a, "value", ""), node_text(b, "value", ""));
}

static void compare_quantities(struct node a, struct node b, struct node result)
{
	struct node row = node_object(node_array(result, "figures"), NULL);
	double from = node_real(a, "value", NAN), to = node_real(b, "value", NAN);
	double noise =
	    fmax(hypot(node_real(a, "margin", 0), node_real(b, "margin", 0)), REPEATABILITY * from);
	char text[64];

	node_set_copy(row, "section", node_get(a, "section"));
	node_set_copy(row, "name", node_get(a, "name"));
	node_set_copy(row, "when", node_get(a, "when"));
	node_set_real(row, "a", from);
	node_set_real(row, "b", to);
	figure_text(text, sizeof text, a);
	node_set_text(row, "a_text", text);
	figure_text(text, sizeof text, b);
	node_set_text(row, "b_text", text);
	node_set_real(row, "change_percent", (to / from - 1) * 100);
	node_set_bool(row, "within_noise", fabs(to - from) <= noise);
}

static void compare_figure(struct node a, struct node b_figures, struct node result)
{
	bool under_other_settings = false;

	node_each (b, b_figures) {
		struct node a_when = node_get(a, "when"), b_when = node_get(b.value, "when");
		if (!figures_same_quantity(a, b.value))
			continue;
		under_other_settings = true;
		if (!conditions_met(a_when, b_when) && !conditions_met(b_when, a_when))
			continue;
		(figure_type_of(a)->flags & FIGURE_EXACT ? compare_exact : compare_quantities)(a, b.value,
		                                                                               result);
		return;
	}
	if (under_other_settings)
		result_note(result,
		            "Some %s figures were measured under other settings on each side, and are not "
		            "compared.",
		            node_text(a, "section", ""));
}

/* Not what a model is: one unit's name and state, its path, or a figure compared elsewhere. */
static bool is_incidental(const char *path)
{
	static const char *const paths[] = {
	    "schema",
	    "kind",
	    "simulated",
	    "input",
	    "serial_number",
	    "wwn",
	    "logical_unit_id",
	    "host",
	    "device",
	    "notes",
	    "missing",
	    "summary",
	    "warnings",
	    "listed_source",
	    "power_state",
	    "user_capacity",
	    "interface_speed.current",
	};

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		if (text_equal(path, paths[i]))
			return true;
	for (const struct figure_type *type = figure_types; type->section; type++)
		if (text_equal(path, type->fact_path))
			return true;
	return false;
}

/* `complete` says that a key on one side only is a difference, not just unread on the other. */
static void compare_trees(const char *path, struct node a, struct node b, bool complete,
                          struct node result)
{
	char inner[256];

	if (is_incidental(path))
		return;
	if (node_type(a) != NODE_OBJECT && node_type(b) != NODE_OBJECT) {
		if (!node_equal(a, b) && (complete || (node_has(a, NULL) && node_has(b, NULL))) &&
		    node_type(node_at(a, 0)) != NODE_OBJECT && node_type(node_at(b, 0)) != NODE_OBJECT)
			add_difference(result, path, a, b);
		return;
	}
	/* smartctl gives many facts as raw codes beside one "string". */
	bool worded = node_has(a, "string") || node_has(b, "string");
	for (int turn = 0; turn < 2; turn++) {
		node_each (member, turn ? b : a) {
			if (!member.key || (turn && node_has(a, member.key)) ||
			    (worded && !text_equal(member.key, "string")))
				continue;
			text_format(inner, sizeof inner, "%s%s%s", path, path[0] && !worded ? "." : "",
			            worded && path[0] ? "" : member.key);
			compare_trees(inner, node_get(a, member.key), node_get(b, member.key), complete,
			              result);
		}
	}
}

static struct node fullest_identity(struct node side)
{
	struct node basic = {0};

	node_each (result, node_get(side, "results")) {
		if (node_text_is(result.value, "kind", "identify"))
			return result.value;
		if (node_has(result.value, "drive"))
			basic = node_get(result.value, "drive");
	}
	return basic;
}

static void sum_up(struct node result)
{
	size_t n_figures = node_count(node_array(result, "figures")), n_changed = 0;
	size_t n_differences = node_count(node_array(result, "differences"));
	char text[200];

	node_each (row, node_get(result, "figures"))
		n_changed += !node_bool(row.value, "within_noise", false);
	text_format(text, sizeof text, "%zu difference%s in identity and capabilities; ", n_differences,
	            n_differences == 1 ? "" : "s");
	if (n_figures)
		text_append(text, sizeof text, "%zu of %zu figures changed beyond the noise.", n_changed,
		            n_figures);
	else
		text_append(
		    text, sizeof text,
		    "no figure was measured on both sides (compare runs, or drives with --measure).");
	node_set_text(result, "summary", text);
}

int compare_sides(struct node a, struct node b, struct node result, struct error *err)
{
	struct node a_identity = fullest_identity(a), b_identity = fullest_identity(b);
	struct tree *scratch;

	if (tree_new(&scratch, err))
		return -1;
	struct node work = tree_root(scratch);
	compare_trees("", a_identity, b_identity,
	              node_has(a_identity, "kind") && node_has(b_identity, "kind"), result);
	int rc = summarize_side(a, node_object(work, "a"), err);
	if (!rc)
		rc = summarize_side(b, node_object(work, "b"), err);
	node_each (figure, node_get(work, "a.figures"))
		compare_figure(figure.value, node_get(work, "b.figures"), result);
	sum_up(result);
	tree_free(scratch);
	return rc ? rc : tree_check(result, err);
}
