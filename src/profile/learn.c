#include "profile/learn.h"

#include <string.h>

#include "base/text.h"
#include "profile/model_name.h"
#include "result/labels.h"

static const char *input_of(const struct unit_run *run)
{
	return run->input ? run->input : "a run";
}

/* "SSD" of "Samsung SSD 850 EVO" would name many models. */
static void model_of(const struct unit_run *run, char *out, size_t size)
{
	const char *model = run->model ? run->model : "";

	model_token(model, out, size);
	if (!strpbrk(out, "0123456789"))
		text_copy(out, size, model);
}

static int check_unit(const struct unit_run *run, const struct unit_run *first, struct error *err)
{
	const char *input = input_of(run);
	char model[64], first_model[64];

	model_of(run, model, sizeof model);
	model_of(first, first_model, sizeof first_model);
	if (run->simulated != first->simulated)
		return error_set(err, ERROR_USAGE, "%s: simulated and real drives never mix in a profile",
		                 input);
	if (!model[0])
		return error_set(err, ERROR_USAGE, "%s names no drive model; learn from sgsmr's own runs",
		                 input);
	if (run->raid_volume)
		return error_set(err, ERROR_USAGE, "%s is of a RAID volume, not of a drive", input);
	if (!text_alike(model, first_model))
		return error_set(err, ERROR_USAGE,
		                 "%s is of a %s, the first run of a %s: one model a profile", input, model,
		                 first_model);
	return 0;
}

/* The name becomes a pattern in an INI file, where these characters mean something. */
static int set_model(struct profile *profile, const struct unit_run *run, struct error *err)
{
	char model[64];
	const char *kept = model;

	model_of(run, model, sizeof model);
	for (char *c = model; (c = strpbrk(c, "*[];#\"\\")); c++)
		*c = '?';
	if (profile_keep_text(profile, &kept, err))
		return -1;
	profile->model = kept;
	return 0;
}

static int learn_group(const struct figure_group *group, const struct unit_runs *runs,
                       struct profile *profile, struct node report, struct error *err)
{
	const struct figure *first = group->members[0].figure;
	struct figure range = {first->id, first->number, first->when};
	struct origin origin = {profile->simulated ? ORIGIN_SIMULATED : ORIGIN_MEASURED,
	                        .verified = true};
	bool exact = figure_has_flag(first, FIGURE_EXACT);
	struct value commonest = group_commonest(group);
	struct consensus consensus;
	char text[LONGEST_FIGURE_TEXT];

	if (consensus_find(group, &consensus, err))
		return -1;
	if (figure_types[first->id].words || figure_has_flag(first, FIGURE_ID_LIST)) {
		range.value = commonest;
	} else {
		range.low = value_real(exact ? commonest.number : consensus.low);
		range.high = value_real(exact ? commonest.number : consensus.high);
	}
	for (size_t i = 0; i < group->count; i++) {
		const struct figure *unit = group->members[i].figure;
		if (exact ? value_equal(commonest, unit->value) : !consensus_leaves_out(&consensus, unit)) {
			origin.n_units++;
			continue;
		}
		char label[64];
		key_phrase(label, sizeof label, figure_name(unit).s);
		figure_text(text, sizeof text, unit);
		result_note(report, "Left out as unlike the others: %s of %s in %s.", label, text,
		            input_of(&runs->items[group->members[i].source]));
	}
	if (!exact && origin.n_units < FEW_UNITS)
		result_note(report, "Some ranges rest on fewer than %d units, so they are rough.",
		            FEW_UNITS);
	return profile_add(profile, (struct expectation){range, origin}, err);
}

int profile_learn(const struct unit_runs *runs, struct profile *profile, struct node report,
                  struct error *err)
{
	struct figure_groups groups = {0};
	const struct unit_run *first = NULL, *doubtful = NULL;

	for (const struct unit_run *run = runs->items; run < runs->items + runs->count; run++) {
		if (run->unfinished) {
			result_note(report, "Left out, since it did not finish: %s.", input_of(run));
			continue;
		}
		for (size_t i = 0; i < run->n_figures; i++)
			doubtful = run->figures[i].in_doubt ? run : doubtful;
		first = first ? first : run;
		if (check_unit(run, first, err))
			return -1;
	}
	if (!first)
		return error_set(err, ERROR_USAGE, "%s did not finish, and there is no run that did",
		                 input_of(runs->items));
	profile->simulated = first->simulated;
	int rc = set_model(profile, first, err);
	for (size_t i = 0; !rc && i < runs->count; i++)
		if (!runs->items[i].unfinished)
			rc = figure_groups_add_run(&groups, &runs->items[i], i, err);
	if (doubtful) /* without such units, a conventional minority could speak for the model */
		result_note(report, "The recording is left out, since %s is probably SMR, but not surely.",
		            input_of(doubtful));
	for (size_t i = 0; !rc && i < groups.count; i++) {
		const struct figure *figure = groups.items[i].members[0].figure;
		if (!figure_has_flag(figure, FIGURE_NOT_LEARNT) &&
		    !(doubtful && figure->id == FIGURE_RECORDING))
			rc = learn_group(&groups.items[i], runs, profile, report, err);
	}
	figure_groups_cleanup(&groups);
	return rc;
}
