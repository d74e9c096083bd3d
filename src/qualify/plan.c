#include "qualify/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/ini_file.h"
#include "base/text.h"
#include "result/settings.h"

#define FORMAT_VERSION 1
#define LONGEST_STAGE_NAME 48

static const struct option policy_options[] = {POLICY_OPTIONS, {0}};

static const struct option self_test_options[] = {
    {"type", OPTION_CHOICE, offsetof(struct self_test_settings, kind),
     .choices = (const char *const[]){"short", "long", NULL}},
    {"deadline", OPTION_DURATION, offsetof(struct self_test_settings, deadline_seconds), .min = 1},
    {0},
};

static const struct probe self_test = {"self-test", self_test_options,
                                       sizeof(struct self_test_settings)};

static const struct probe *const stage_types[] = {&zones_probe,    &iops_probe,   &surface_probe,
                                                  &cachemap_probe, &detect_probe, &self_test};

static const struct probe *find_type(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(stage_types); i++)
		if (text_alike(stage_types[i]->name, name))
			return stage_types[i];
	return NULL;
}

const struct probe *stage_probe(struct node stage)
{
	return find_type(node_text(stage, "type", ""));
}

int stage_settings(struct node stage, void **settings, struct error *err)
{
	const struct probe *probe = stage_probe(stage);

	if (probe_new_settings(probe, settings, err))
		return -1;
	return settings_load(probe->options, *settings, node_get(stage, "settings"), err);
}

bool stage_fills(struct node stage)
{
	return stage_probe(stage) == &cachemap_probe || stage_probe(stage) == &detect_probe;
}

bool stage_writes(struct node stage)
{
	return stage_fills(stage) || node_bool(stage, "settings.write", false);
}

enum link_use stage_link_use(struct node stage)
{
	if (stage_probe(stage) == &surface_probe && !node_uint(stage, "settings.sample", 0))
		return LINK_SHARED;
	return stage_probe(stage) == &self_test ? LINK_UNUSED : LINK_ALONE;
}

bool plan_writes(struct node plan)
{
	node_each (stage, node_get(plan, "stages"))
		if (stage_writes(stage.value))
			return true;
	return false;
}

/* Stores the settings that are not zero, over those that `out` has. */
static int store_given(const struct option *table, const void *settings, struct node out,
                       struct error *err)
{
	struct tree *all;

	if (tree_new(&all, err))
		return -1;
	settings_store(table, settings, tree_root(all));
	node_each (each, tree_root(all))
		if (node_bool(each.value, NULL, false) || node_real(each.value, NULL, 0) > 0 ||
		    node_text(each.value, NULL, NULL))
			node_set_copy(out, each.key, each.value);
	int rc = tree_check(tree_root(all), err);
	tree_free(all);
	return rc ? rc : tree_check(out, err);
}

int plan_demand(struct node plan, const struct policy *policy, struct error *err)
{
	return store_given(policy_options, policy, node_object(plan, "policy"), err);
}

static int check_stage_name(struct node stages, size_t index, struct error *err)
{
	const char *name = node_text(node_at(stages, index), "name", "");
	const struct probe *probe = stage_probe(node_at(stages, index));

	if (!probe || !text_starts_with(name, probe->name) || strlen(name) > LONGEST_STAGE_NAME ||
	    name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
		return error_set(err, ERROR_USAGE,
		                 "'%.60s' is no stage's name: that is its type and a short label of "
		                 "letters and digits",
		                 name);
	for (size_t earlier = 0; earlier < index; earlier++)
		if (node_text_is(node_at(stages, earlier), "name", name))
			return error_set(err, ERROR_USAGE,
			                 "two stages are called %s; label one, as in [%s again]", name,
			                 probe->name);
	return 0;
}

static int check_stage_settings(struct node stage, struct error *err)
{
	void *settings;
	int rc = stage_settings(stage, &settings, err);
	const struct probe *probe = stage_probe(stage);
	const struct option *write = option_find(probe->options, "write");

	/* What decides about consent must be what the probe will act on. */
	if (!rc && write && *(const bool *)((char *)settings + write->offset) != stage_writes(stage))
		rc = error_set(err, ERROR_USAGE, "the stored setting write is not true or false");
	free(settings);
	if (!rc && node_bool(stage, "settings.sweep", false))
		return error_set(err, ERROR_USAGE, "a plan cannot sweep; run `sgsmr cachemap --sweep`");
	return rc;
}

int plan_check(struct node plan, struct error *err)
{
	struct node stages = node_get(plan, "stages");
	const char *filler = NULL;

	if (node_type(stages) != NODE_ARRAY || node_count(stages) > PLAN_MOST_STAGES)
		return error_set(err, ERROR_USAGE, "a plan has a list of at most %d stages",
		                 PLAN_MOST_STAGES);
	node_each (each, stages) {
		struct node stage = each.value;
		const char *name = node_text(stage, "name", "");
		if (check_stage_name(stages, each.index, err) || check_stage_settings(stage, err))
			return -1;
		if (filler && stage_probe(stage) != &self_test)
			return error_set(err, ERROR_USAGE,
			                 "%s would be spoilt by %s, which leaves an SMR drive's cache full; "
			                 "only self-tests may follow that",
			                 name, filler);
		if (stage_fills(stage) || (stage_probe(stage) == &iops_probe && stage_writes(stage)))
			filler = name;
	}
	return 0;
}

struct heading {
	uint64_t format_version;
	const char *name, *description;
	double time_limit_seconds;
};

static const struct option heading_options[] = {
    {"format-version", OPTION_COUNT, offsetof(struct heading, format_version), .min = 1},
    {"name", OPTION_TEXT, offsetof(struct heading, name)},
    {"description", OPTION_TEXT, offsetof(struct heading, description)},
    {"time-limit", OPTION_DURATION, offsetof(struct heading, time_limit_seconds), .min = 1},
    {0},
};

struct reading {
	struct node plan, stage;
	enum { IN_NOTHING, IN_PLAN, IN_POLICY, IN_STAGE } place;
	uint64_t keys_seen[IN_STAGE + 1]; /* a bit for each row of the section's table */
};

static int unknown_section(const char *type, struct error *err)
{
	char known[128] = "plan, policy";

	for (size_t i = 0; i < COUNT_OF(stage_types); i++)
		text_append(known, sizeof known, ", %s", stage_types[i]->name);
	return error_set(err, ERROR_USAGE, "unknown section [%.60s]; a plan has %s", type, known);
}

static int open_section(void *context, const char *title, struct error *err)
{
	struct reading *reading = context;
	char type[64], name[128];

	reading->place = text_alike(title, "plan")     ? IN_PLAN
	                 : text_alike(title, "policy") ? IN_POLICY
	                                               : IN_STAGE;
	if (reading->place != IN_STAGE)
		return 0;
	size_t length = strcspn(title, " \t");
	text_format(type, sizeof type, "%.*s", (int)length, title);
	const struct probe *probe = find_type(type);
	if (!probe)
		return unknown_section(title, err);
	const char *label = title + length + strspn(title + length, " \t");
	text_format(name, sizeof name, "%s%s%s", probe->name, label[0] ? "-" : "", label);
	for (char *c = name; *c; c++)
		*c = (char)(strchr(" _", *c) ? '-' : *c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c);
	reading->keys_seen[IN_STAGE] = 0;
	reading->stage = node_object(node_array(reading->plan, "stages"), NULL);
	node_set_text(reading->stage, "name", name);
	node_set_text(reading->stage, "type", probe->name);
	node_object(reading->stage, "settings");
	return tree_check(reading->plan, err) ? -1 : plan_check(reading->plan, err);
}

static int set_once(struct reading *reading, const struct option *table, void *settings,
                    const char *name, const char *value, struct error *err)
{
	if (option_set(table, settings, name, value, err))
		return -1;
	uint64_t bit = UINT64_C(1) << (option_find(table, name) - table);
	if (reading->keys_seen[reading->place] & bit)
		return error_set(err, ERROR_USAGE, "%.60s is given twice", name);
	reading->keys_seen[reading->place] |= bit;
	return 0;
}

static int set_stage_key(struct reading *reading, const char *name, const char *value,
                         struct error *err)
{
	const struct option *table = stage_probe(reading->stage)->options;
	void *settings;
	bool failed = stage_settings(reading->stage, &settings, err) ||
	              set_once(reading, table, settings, name, value, err);

	if (!failed)
		settings_store(table, settings, node_object(reading->stage, "settings"));
	free(settings);
	return failed || tree_check(reading->plan, err) ? -1 : plan_check(reading->plan, err);
}

static int take_key(void *context, const char *name, const char *value, struct error *err)
{
	struct reading *reading = context;
	struct heading heading = {0};
	struct policy policy = {0};

	switch (reading->place) {
	case IN_PLAN:
		if (set_once(reading, heading_options, &heading, name, value, err))
			return -1;
		if (heading.format_version > FORMAT_VERSION)
			return error_set(err, ERROR_USAGE,
			                 "this plan has a newer format_version than %d; update sgsmr",
			                 FORMAT_VERSION);
		return store_given(heading_options, &heading, reading->plan, err);
	case IN_POLICY:
		if (set_once(reading, policy_options, &policy, name, value, err))
			return -1;
		return plan_demand(reading->plan, &policy, err);
	case IN_STAGE:
		return set_stage_key(reading, name, value, err);
	default:
		return error_set(err, ERROR_USAGE, "'%.60s' stands before any [section]", name);
	}
}

int plan_read(struct lines *lines, struct node plan, struct error *err)
{
	static const struct ini_handlers handlers = {open_section, take_key};
	struct reading reading = {plan};

	node_set_text(plan, "name", lines_name(lines));
	node_object(plan, "policy");
	node_array(plan, "stages");
	if (tree_check(plan, err) || ini_read(lines, &handlers, &reading, err))
		return -1;
	if (!node_has(plan, "format_version"))
		return error_set(err, ERROR_USAGE,
		                 "%s is no plan: it lacks a [plan] section with format_version = %d",
		                 lines_name(lines), FORMAT_VERSION);
	if (!node_count(node_get(plan, "stages")))
		return error_set(err, ERROR_USAGE, "%s has no stage, such as [surface]", lines_name(lines));
	return 0;
}

const struct embedded_file *plan_shipped(const char *name)
{
	char path[128];

	text_format(path, sizeof path, "profiles/plans/%s.ini", name);
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (text_alike(file->path, path))
			return file;
	return NULL;
}

int plan_load(const char *name, struct node plan, struct error *err)
{
	const struct embedded_file *shipped = plan_shipped(name);
	struct lines *lines;

	if (!shipped && !text_equal(name, "-") && !path_exists(name))
		return error_set(err, ERROR_USAGE,
		                 "the plan '%.200s' is no file, nor quick, standard or burn-in", name);
	if (shipped ? lines_open_bytes(shipped->path, shipped->bytes, shipped->length, &lines, err)
	            : lines_open(name, INI_LARGEST_FILE, &lines, err))
		return -1;
	int rc = plan_read(lines, plan, err);
	lines_close(lines);
	return rc;
}
