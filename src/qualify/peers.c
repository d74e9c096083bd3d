/* Units of one model and size should agree, which needs no profile. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "profile/learn.h"
#include "qualify/judge.h"

enum { FEWEST_PEERS = 3 };
/* Where the units give no consensus, one this far below the fastest is still not accepted. */
#define FAR_BELOW_SHARE 0.75

void speed_label(char *out, size_t size, const char *name)
{
	static const struct {
		const char *name, *label;
	} labels[] = {
	    {"outer_rate", "outer read rate"},
	    {"inner_rate", "inner read rate"},
	    {"mean_rate", "mean read rate"},
	    {"rate_before", "random write rate"},
	};
	static const char iops[] = "iops_depth";

	text_copy(out, size, name);
	if (text_starts_with(name, iops))
		text_format(out, size, "IOPS at depth %s", name + strlen(iops));
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (text_equal(labels[i].name, name))
			text_copy(out, size, labels[i].label);
}

static struct short_text speed_text(const char *name, double value)
{
	return text_starts_with(name, "iops") ? number_text(value) : rate_text(value);
}

/* The member of `index` for a text of any kind, made if need be. */
static struct node keyed(struct node index, const char *text)
{
	char key[512];

	text_copy(key, sizeof key, text);
	for (char *dot = key; (dot = strchr(dot, '.'));)
		*dot = '\\';
	return node_object(index, key);
}

static void enter_unit(struct node index, struct node row, size_t number)
{
	char key[512];

	text_format(key, sizeof key, "%s/%" PRIu64, node_text(row, "model_name", ""),
	            node_uint(row, "capacity_bytes", 0));
	struct node model = keyed(index, key);
	node_set_uint(node_array(model, "rows"), NULL, number);
	node_each (speed, node_get(row, "speeds")) {
		if (!(node_real(speed.value, "value", 0) > 0))
			continue;
		text_format(key, sizeof key, "%s/%s/%s", node_text(speed.value, "stage", ""),
		            node_text(speed.value, "name", ""), node_text(speed.value, "when", ""));
		struct node group = keyed(node_object(model, "groups"), key);
		struct node unit = node_object(node_array(group, "units"), NULL);
		node_merge(unit, speed.value);
		node_set_uint(unit, "row", number);
	}
}

struct comparison {
	const char *name;
	char label[64];
	struct consensus consensus;
	bool agreed;
	double fastest;
};

static bool has_cause(struct node row, const char *cause, enum verdict verdict)
{
	node_each (concern, node_get(row, "concerns"))
		if (node_text_is(concern.value, "cause", cause) && verdict_of(concern.value) >= verdict)
			return true;
	return false;
}

/* Returns whether the unit stands out. Its first slow figure speaks for the others. */
static bool judge_unit(const struct comparison *all, struct node unit, struct node row)
{
	double value = node_real(unit, "value", NAN), at_best = node_real(unit, "high", value);
	enum verdict verdict = all->agreed ? VERDICT_FAIL : VERDICT_INCONCLUSIVE;

	if (!(at_best < (all->agreed ? all->consensus.low : FAR_BELOW_SHARE * all->fastest)))
		return false;
	if (has_cause(row, "slow", verdict) ||
	    (text_equal(all->name, "rate_before") && has_cause(row, "smr", VERDICT_INCONCLUSIVE)))
		return true;
	if (all->agreed)
		concern_raise(row, verdict, "slow",
		              "Slow against its peers: its %s is %s, %.0f%% below the %s of %zu other "
		              "units of its model.",
		              all->label, speed_text(all->name, value).s,
		              100 * (1 - value / all->consensus.centre),
		              speed_text(all->name, all->consensus.centre).s, all->consensus.n_units);
	else
		concern_raise(row, verdict, "slow",
		              "Slow against a peer: its %s is %s, where another unit of its model has %s. "
		              "Too few units agree to say which is normal.",
		              all->label, speed_text(all->name, value).s,
		              speed_text(all->name, all->fastest).s);
	return true;
}

static int judge_group(struct node group, struct node rows, struct node spreads, struct error *err)
{
	struct node units = node_get(group, "units"), first = node_at(units, 0);
	struct comparison all = {.name = node_text(first, "name", "")};

	if (node_count(units) < 2)
		return 0;
	if (group_consensus(group, &all.consensus, err))
		return -1;
	speed_label(all.label, sizeof all.label, all.name);
	all.agreed = node_count(units) >= FEWEST_PEERS &&
	             all.consensus.low >= FAR_BELOW_SHARE * all.consensus.centre;
	node_each (unit, units)
		all.fastest = fmax(all.fastest, node_real(unit.value, "value", 0));

	struct node spread = node_object(spreads, NULL);
	node_set_text(spread, "name", all.name);
	node_set_text(spread, "label", all.label);
	node_set_copy(spread, "stage", node_get(first, "stage"));
	node_set_real(spread, "median", all.consensus.median);
	if (all.agreed) {
		node_set_real(spread, "low", all.consensus.low);
		node_set_real(spread, "high", all.consensus.high);
	}
	node_each (unit, units) {
		struct node row = node_at(rows, node_uint(unit.value, "row", 0));
		struct node dot = node_object(node_array(spread, "units"), NULL);
		node_set_copy(dot, "serial_number", node_get(row, "serial_number"));
		node_set_copy(dot, "value", node_get(unit.value, "value"));
		node_set_bool(dot, "outlier", judge_unit(&all, unit.value, row));
	}
	return 0;
}

static void judge_recordings(struct node members, struct node rows)
{
	size_t n_shingled = 0, n_plain = 0;

	node_each (member, members) {
		struct node row = node_at(rows, node_uint(member.value, NULL, 0));
		n_shingled += node_text_is(row, "recording", "dm-smr");
		n_plain += node_text_is(row, "recording", "no-smr-signs");
	}
	node_each (member, members) {
		struct node row = node_at(rows, node_uint(member.value, NULL, 0));
		if (!n_plain || !node_text_is(row, "recording", "dm-smr") ||
		    node_bool(row, "known_smr", false) || has_cause(row, "smr", VERDICT_FAIL))
			continue;
		bool outvoted = n_plain > n_shingled;
		concern_raise(row, outvoted ? VERDICT_FAIL : VERDICT_INCONCLUSIVE, "smr",
		              "SMR%s: its timings are those of SMR, while %zu of the %zu measured units of "
		              "its model show no sign of it.",
		              outvoted ? " under a conventional name" : ", unlike some of its peers",
		              n_plain, n_plain + n_shingled);
	}
}

static int judge_model(struct node model, struct node rows, struct node out, struct error *err)
{
	struct node members = node_get(model, "rows");
	struct node first = node_at(rows, node_uint(members, "0", 0));

	node_set_copy(out, "model_name", node_get(first, "model_name"));
	node_set_copy(out, "capacity_bytes", node_get(first, "capacity_bytes"));
	node_set_uint(out, "units", node_count(members));
	judge_recordings(members, rows);
	struct node spreads = node_array(out, "spreads");
	node_each (group, node_get(model, "groups"))
		if (judge_group(group.value, rows, spreads, err))
			return -1;
	return 0;
}

int judge_peers(struct node rows, struct node models, struct error *err)
{
	struct tree *index;

	if (tree_new(&index, err))
		return -1;
	node_each (row, rows)
		if (node_text(row.value, "model_name", "")[0])
			enter_unit(tree_root(index), row.value, row.index);
	int rc = tree_check(tree_root(index), err);
	node_each (model, tree_root(index))
		if (!rc)
			rc = judge_model(model.value, rows, node_object(models, NULL), err);
	tree_free(index);
	return rc ? rc : tree_check(models, err);
}
