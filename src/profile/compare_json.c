/* Writes a comparison. Identities are set side by side key by key, just as they are printed. */
#include <stdlib.h>

#include "base/text.h"
#include "profile/compare.h"
#include "profile/contrast_json.h"
#include "profile/figures_json.h"
#include "result/settings.h"

static struct node add_difference(struct node result, const char *name)
{
	struct node row = node_object(node_array(result, "differences"), NULL);

	node_set_text(row, "name", name);
	return row;
}

static void add_exact(const struct figure *a, const struct figure *b, struct node result)
{
	struct node row = add_difference(result, figure_name(a).s);

	value_to_json(a->value, row, "a");
	value_to_json(b->value, row, "b");
	id_changes_to_json(a, b, row);
}

/* Returns how many quantities changed beyond the noise. */
static size_t add_changes(const struct estimates *a, const struct estimates *b, bool exact_only,
                          struct node result)
{
	size_t n_changed = 0;

	for (size_t i = 0; i < a->count; i++) {
		const struct figure *figure = &a->items[i].figure;
		const struct estimate *match = NULL;
		enum change change = estimate_compare(&a->items[i], b, &match);
		if (exact_only && !figure_has_flag(figure, FIGURE_EXACT))
			continue;
		if (change == CHANGE_OTHER_SETTINGS) {
			result_note(
			    result,
			    "Some %s figures were measured under other settings on each side, and are not "
			    "compared.",
			    figure_section_name(figure));
		} else if (match && !figure_has_flag(figure, FIGURE_EXACT)) {
			figure_change_to_json(figure, &match->figure, change == CHANGE_NONE, result);
			n_changed += change == CHANGE_REAL;
		} else if (match && change == CHANGE_REAL) {
			add_exact(figure, &match->figure, result);
		}
	}
	return n_changed;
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
	    "smartctl_report",
	    "unlike_model",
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
	for (enum figure_id id = 0; id < N_FIGURES; id++)
		if (text_equal(path, figure_types[id].fact_path))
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
		    node_type(node_at(a, 0)) != NODE_OBJECT && node_type(node_at(b, 0)) != NODE_OBJECT) {
			struct node row = add_difference(result, path);
			node_set_copy(row, "a", a);
			node_set_copy(row, "b", b);
		}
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

static struct node fullest_identity(struct node results)
{
	struct node basic = {0};

	node_each (result, results) {
		if (node_text_is(result.value, "kind", "identify"))
			return result.value;
		if (node_has(result.value, "drive"))
			basic = node_get(result.value, "drive");
	}
	return basic;
}

/* A run keeps only the main facts, and a report has what its smartctl chose to print. */
static bool is_whole(struct node identity)
{
	return node_has(identity, "kind") && !node_has(identity, "smartctl_report");
}

static void sum_up(size_t n_changed, struct node result)
{
	size_t n_figures = node_count(node_array(result, "figures"));
	size_t n_differences = node_count(node_array(result, "differences"));
	char text[600] = "";

	node_each (row, node_get(result, "settings")) {
		char name[64];
		setting_label(name, sizeof name, node_text(row.value, "name", ""));
		text_append(text, sizeof text, "%s%s", row.index ? ", " : "The runs differ in ", name);
	}
	text_append(text, sizeof text, "%s", text[0] ? ". " : "");
	text_append(text, sizeof text, "%zu difference%s in identity and capabilities; ", n_differences,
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

/* Each side is one whole, undisturbed measurement, and both are of one kind. */
static bool are_two_runs(struct node a, struct node b)
{
	struct node runs[] = {node_at(a, 0), node_at(b, 0)};

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		if (!node_text_is(runs[i], "state", "complete") || node_has(runs[i], "disturbed_by"))
			return false;
	return node_count(a) == 1 && node_count(b) == 1 &&
	       node_equal(node_get(runs[0], "kind"), node_get(runs[1], "kind"));
}

int compare_sides(const struct compared_side *a, const struct compared_side *b, struct node result,
                  struct error *err)
{
	struct node a_identity = fullest_identity(a->results),
	            b_identity = fullest_identity(b->results);
	struct unit_runs a_runs = {0}, b_runs = {0};
	struct estimates a_figures = {0}, b_figures = {0};
	bool failed = unit_runs_from_json(a->results, &a_runs, err) ||
	              unit_runs_from_json(b->results, &b_runs, err) ||
	              estimates_make(&a->profile, &a_runs, &a_figures, err) ||
	              estimates_make(&b->profile, &b_runs, &b_figures, err);

	if (!failed) {
		compare_trees("", a_identity, b_identity, is_whole(a_identity) && is_whole(b_identity),
		              result);
		struct node a_run = node_at(a->results, 0), b_run = node_at(b->results, 0);
		bool paired = are_two_runs(a->results, b->results);
		bool across = paired && contrast_settings(a_run, b_run, result);
		size_t n_changed = add_changes(&a_figures, &b_figures, across, result);
		n_changed += across ? contrast_figures(a_runs.items, b_runs.items, result) : 0;
		n_changed += paired ? contrast_jobs(a_run, b_run, result) : 0;
		sum_up(n_changed, result);
	}
	free(a_figures.items);
	free(b_figures.items);
	unit_runs_cleanup(&a_runs);
	unit_runs_cleanup(&b_runs);
	return failed ? -1 : tree_check(result, err);
}
