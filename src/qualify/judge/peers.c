#include "qualify/judge/peers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/model_name.h"

enum { FEWEST_PEERS = 3 };
/* A unit this far below the fastest is not accepted, however many are like it. */
#define FAR_BELOW_SHARE 0.75
/* A step this large between two units, in the order of their speeds, parts two kinds. */
#define APART_SHARE 0.92

struct short_text speed_label(const struct figure *figure)
{
	static const char *const labels[N_FIGURES] = {
	    [FIGURE_OUTER_RATE] = "outer read rate",
	    [FIGURE_INNER_RATE] = "inner read rate",
	    [FIGURE_MEAN_RATE] = "mean read rate",
	    [FIGURE_RATE_BEFORE] = "random write rate",
	};
	struct short_text label = figure_name(figure);

	if (figure->id == FIGURE_IOPS_AT_DEPTH)
		text_format(label.s, sizeof label.s, "IOPS at depth %" PRIu64, figure->number);
	else if (labels[figure->id])
		text_copy(label.s, sizeof label.s, labels[figure->id]);
	return label;
}

static struct short_text speed_text(const struct figure *figure, double value)
{
	return figure->id == FIGURE_IOPS_AT_DEPTH ? number_text(value) : rate_text(value);
}

/* How a unit stands against the others, and the units that it is held against. */
struct standing {
	enum verdict verdict;
	const struct consensus *norm; /* NULL for the fastest unit alone */
};

static struct standing standing_of(const struct speed_spread *spread, const struct figure *unit)
{
	const struct speed *speed = (const struct speed *)unit; /* its first member */
	double top = value_or(unit->high, unit->value.number);

	if (spread->agreed && top < spread->consensus.low)
		return (struct standing){VERDICT_FAIL, &spread->consensus};
	/* Most units may be slow, unless the profile says that they are not. */
	if (speed->vouched)
		return (struct standing){VERDICT_PASS};
	if (top < spread->faster.low)
		return (struct standing){
		    top < FAR_BELOW_SHARE * spread->faster.centre ? VERDICT_FAIL : VERDICT_INCONCLUSIVE,
		    &spread->faster};
	return (struct standing){top < FAR_BELOW_SHARE * spread->fastest ? VERDICT_INCONCLUSIVE
	                                                                 : VERDICT_PASS};
}

bool spread_is_outlier(const struct speed_spread *spread, const struct figure *unit)
{
	return standing_of(spread, unit).verdict != VERDICT_PASS;
}

/* A unit's first slow figure speaks for the others. */
static void judge_unit(const struct speed_spread *spread, const struct figure *unit,
                       struct judgement *judgement)
{
	struct standing standing = standing_of(spread, unit);
	const struct consensus *normal = standing.norm;
	enum verdict verdict = MIN(standing.verdict, judgement_of_slowness(judgement));
	struct concerns *out = &judgement->concerns;
	double value = unit->value.number;

	if (verdict == VERDICT_PASS || concerns_have(out, CAUSE_SLOW, verdict) ||
	    (unit->id == FIGURE_RATE_BEFORE && concerns_have(out, CAUSE_SMR, VERDICT_INCONCLUSIVE)))
		return;
	if (normal)
		concerns_add(out, verdict, CAUSE_SLOW,
		             "Slow against its peers: its %s is %s, %.0f%% below the %s of %zu other "
		             "units of its model.",
		             speed_label(unit).s, speed_text(unit, value).s,
		             100 * (1 - value / normal->centre), speed_text(unit, normal->centre).s,
		             normal->n_units);
	else
		concerns_add(out, verdict, CAUSE_SLOW,
		             "Slow against a peer: its %s is %s, where another unit of its model has %s. "
		             "Too few units are that fast to say which is normal: test more, or give a "
		             "profile.",
		             speed_label(unit).s, speed_text(unit, value).s,
		             speed_text(unit, spread->fastest).s);
}

static int fastest_first(const void *a, const void *b)
{
	double x = ((const struct group_member *)a)->figure->value.number;
	double y = ((const struct group_member *)b)->figure->value.number;

	return (x < y) - (x > y);
}

static bool is_agreed(const struct consensus *consensus, size_t n_units)
{
	return n_units >= FEWEST_PEERS && consensus->low >= FAR_BELOW_SHARE * consensus->centre;
}

/* One that is not what its name says, or whose addresses wrap, shows nothing of the model. */
static bool sets_the_pace(const struct drive_row *row)
{
	const struct concerns *concerns = &row->judgement.concerns;

	return !concerns_have(concerns, CAUSE_SMR, VERDICT_INCONCLUSIVE) &&
	       !concerns_have(concerns, CAUSE_PROFILE, VERDICT_FAIL) &&
	       !concerns_have(concerns, CAUSE_SURFACE, VERDICT_FAIL);
}

/* A fault makes a drive slower and never faster, so the fast units count for more than a vote. */
static int find_faster(const struct figure_group *group, const struct drive_rows *rows,
                       struct speed_spread *spread, struct error *err)
{
	struct group_member *units = calloc(group->count, sizeof *units);
	size_t n_units = 0, n_faster = MAX(FEWEST_PEERS, (group->count + 3) / 4);
	int rc = 0;

	if (!units)
		return error_no_memory(err);
	for (size_t i = 0; i < group->count; i++)
		if (sets_the_pace(&rows->items[group->members[i].source]))
			units[n_units++] = group->members[i];
	qsort(units, n_units, sizeof *units, fastest_first);
	spread->fastest = n_units ? value_or(units[0].figure->low, units[0].figure->value.number) : 0;
	while (n_faster < n_units && units[n_faster].figure->value.number >=
	                                 APART_SHARE * units[n_faster - 1].figure->value.number)
		n_faster++;
	if (n_faster < n_units)
		rc = consensus_find(&(struct figure_group){units, n_faster}, &spread->faster, err);
	if (!is_agreed(&spread->faster, n_faster))
		spread->faster = (struct consensus){0};
	free(units);
	return rc;
}

static int judge_group(const struct figure_group *group, struct speed_spread *spread,
                       struct drive_rows *rows, struct error *err)
{
	if (consensus_find(group, &spread->consensus, err) || find_faster(group, rows, spread, err))
		return -1;
	spread->agreed = is_agreed(&spread->consensus, group->count);
	for (size_t i = 0; i < group->count; i++) {
		struct drive_row *row = &rows->items[group->members[i].source];
		row->speed_compared = true;
		judge_unit(spread, group->members[i].figure, &row->judgement);
	}
	return 0;
}

static void note_uncompared_speed(struct drive_row *row)
{
	for (size_t i = 0; i < row->n_speeds; i++)
		row->speed_compared |= row->speeds[i].vouched;
	if (!row->speed_compared && row->finished && row_verdict(row) == VERDICT_PASS &&
	    !concerns_have(&row->judgement.concerns, CAUSE_RAID, VERDICT_PASS))
		concerns_add(&row->judgement.concerns, VERDICT_PASS, CAUSE_SPEED,
		             "Its speed was not shown to be normal: that takes a profile of its model, or "
		             "another unit.");
}

static void judge_unit_recording(const struct peer_model *model, struct drive_row *row)
{
	struct concerns *out = &row->judgement.concerns;
	bool outvoted = model->n_plain > model->n_smr;

	if (!model->n_plain || !recording_is_smr(row->judgement.recording) ||
	    row->judgement.known_smr || concerns_have(out, CAUSE_SMR, VERDICT_INCONCLUSIVE))
		return;
	if (row->judgement.smr_in_doubt)
		concerns_add(
		    out, VERDICT_INCONCLUSIVE, CAUSE_SMR,
		    "Its signs of SMR are not shared by %zu of the units of its model. " SMR_DOUBT_REMEDY,
		    model->n_plain);
	else
		concerns_add(out, outvoted ? VERDICT_FAIL : VERDICT_INCONCLUSIVE, CAUSE_SMR,
		             "SMR%s: its timings are those of SMR, while %zu of the %zu measured units of "
		             "its model show no sign of it.",
		             outvoted ? " under a conventional name" : ", unlike some of its peers",
		             model->n_plain, model->n_plain + model->n_smr);
}

static int enter_speed(struct peers *peers, size_t model, size_t row, const struct speed *speed,
                       struct error *err)
{
	size_t n_before = peers->groups.count;
	char scope[400];

	text_format(scope, sizeof scope, "%zu/%s/%s", model, speed->stage, speed->when);
	if (array_reserve(&peers->spreads, &peers->spreads_capacity, n_before + 1,
	                  sizeof *peers->spreads, err))
		return -1;
	peers->spreads[n_before] = (struct speed_spread){model, speed}; /* in case it starts a group */
	return figure_groups_add(&peers->groups, scope, NULL,
	                         (struct group_member){&speed->figure, row}, err);
}

/* Fills `model_of` for each row that names a model. */
static int enter_rows(const struct drive_rows *rows, struct peers *peers, size_t *model_of,
                      struct error *err)
{
	struct text_index by_model = {0};
	char key[512];
	int rc = 0;

	for (size_t i = 0; !rc && i < rows->count; i++) {
		const struct drive_row *row = &rows->items[i];
		if (!row->entry->model[0])
			continue;
		model_build(row->entry->model, key, sizeof key);
		text_append(key, sizeof key, "/%" PRIu64, row->entry->capacity_bytes);
		model_of[i] = peers->n_models;
		rc = text_index_enter(&by_model, key, &model_of[i], err);
		if (model_of[i] == peers->n_models)
			peers->models[peers->n_models++].first = row->entry;
		struct peer_model *model = &peers->models[model_of[i]];
		model->n_units++;
		model->n_smr += recording_is_smr(row->judgement.recording) && !row->judgement.smr_in_doubt;
		model->n_plain += recording_is_conventional(row->judgement.recording);
		for (size_t k = 0; !rc && k < row->n_speeds; k++)
			rc = enter_speed(peers, model_of[i], i, &row->speeds[k], err);
	}
	text_index_cleanup(&by_model);
	return rc;
}

int judge_peers(struct drive_rows *rows, struct peers *peers, struct error *err)
{
	size_t *model_of = calloc(rows->count + 1, sizeof *model_of);

	*peers = (struct peers){calloc(rows->count + 1, sizeof *peers->models)};
	int rc =
	    model_of && peers->models ? enter_rows(rows, peers, model_of, err) : error_no_memory(err);
	for (size_t i = 0; !rc && i < rows->count; i++)
		if (rows->items[i].entry->model[0])
			judge_unit_recording(&peers->models[model_of[i]], &rows->items[i]);
	free(model_of);
	for (size_t i = 0; !rc && i < peers->groups.count; i++)
		if (peers->groups.items[i].count > 1)
			rc = judge_group(&peers->groups.items[i], &peers->spreads[i], rows, err);
	for (size_t i = 0; !rc && i < rows->count; i++) {
		note_uncompared_speed(&rows->items[i]);
		rc = concerns_check(&rows->items[i].judgement.concerns, err);
	}
	return rc;
}

void peers_cleanup(struct peers *peers)
{
	free(peers->models);
	free(peers->spreads);
	figure_groups_cleanup(&peers->groups);
	*peers = (struct peers){0};
}
