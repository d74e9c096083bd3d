/* Takes the catalogue's figures from a result. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/serial_mask.h"
#include "profile/figures_json.h"
#include "profile/run.h"

/* Queued transfers of this size lose no revolution, so they all give the platter's own rate. */
#define SMALLEST_STREAMING_BLOCK (64 * KIB)

struct node result_identity(struct node result)
{
	return node_has(result, "drive") ? node_get(result, "drive") : result;
}

static struct conditions conditions_of(struct node result, enum section section)
{
	struct node settings = node_get(result, "settings"), seen = node_get(result, "observations");
	struct conditions when = {0};
	const struct value *values = when.values;

	for (enum condition i = 0; i < N_CONDITIONS; i++) {
		const char *key = condition_types[i].key;
		if (condition_applies(i, section))
			conditions_set(&when, i,
			               value_from_json(node_has(settings, key) ? settings : seen, key));
	}
	if (value_or(values[WHEN_SPAN], 0) >=
	    WHOLE_DRIVE_SHARE * node_real(seen, "capacity_bytes", NAN))
		conditions_set(&when, WHEN_SPAN, (struct value){VALUE_WHOLE, 0});
	bool streaming = value_or(values[WHEN_DEPTH], 0) > 1 &&
	                 value_or(values[WHEN_BLOCK], 0) >= SMALLEST_STREAMING_BLOCK;
	if (section == SECTION_ZONES && value_is_known(values[WHEN_DEPTH]))
		conditions_set(&when, WHEN_STREAMING, (struct value){VALUE_FLAG, streaming});
	return when;
}

static int add(struct unit_run *run, const struct figure *figure, struct error *err)
{
	if (array_reserve(&run->figures, &run->figures_capacity, run->n_figures + 1, sizeof *figure,
	                  err))
		return -1;
	run->figures[run->n_figures++] = *figure;
	return 0;
}

static int add_fact(struct unit_run *run, struct node fact, struct figure figure, struct error *err)
{
	double ids[MOST_IDS];
	char text[LONGEST_FIGURE_TEXT];
	size_t n_ids = 0;

	if (!node_has(fact, NULL))
		return 0;
	figure.value = value_from_json(fact, NULL);
	if (figure.id == FIGURE_PHY_COUNTERS) {
		node_each (counter, fact)
			if (n_ids < MOST_IDS)
				ids[n_ids++] = node_real(counter.value, "id", 0);
		id_list_text(text, sizeof text, ids, n_ids);
		run->id_list = strdup(text);
		if (!run->id_list)
			return error_no_memory(err);
		figure.value = (struct value){VALUE_WORD, .word = run->id_list};
	}
	return add(run, &figure, err);
}

static int add_finding(struct unit_run *run, struct node result, struct figure figure,
                       struct error *err)
{
	struct node finding = finding_get(result, figure_types[figure.id].name);

	if (!node_has(finding, NULL))
		return 0;
	figure_values_from_json(finding, &figure);
	figure.state = finding_state(finding);
	figure.why = node_text(finding, "why", NULL);
	figure.disqualified = node_text(finding, "disqualified", NULL);
	figure.maybe_dirty =
	    figure_has_flag(&figure, FIGURE_NEEDS_CLEAN) && !node_bool(result, "clean_start", false);
	figure.in_doubt =
	    finding_smr_is_in_doubt(finding, node_bool(result, "observations.keeps_data", false));
	return add(run, &figure, err);
}

static int add_iops(struct unit_run *run, struct node rows, struct figure common, struct error *err)
{
	node_each (row, rows) {
		struct figure figure = common;
		conditions_set(&figure.when, WHEN_BLOCK, value_from_json(row.value, "block_bytes"));
		figure.number = node_uint(row.value, "depth", 0);
		figure.value = value_from_json(row.value, "iops");
		figure.low = value_from_json(row.value, "iops_low");
		figure.high = value_from_json(row.value, "iops_high");
		figure.disqualified = node_text(row.value, "disqualified", NULL);
		if (add(run, &figure, err))
			return -1;
	}
	return 0;
}

static int add_curve(struct unit_run *run, struct node points, struct figure figure,
                     struct error *err)
{
	run->curve = calloc(node_count(points) + 1, sizeof *run->curve);
	if (!run->curve)
		return error_no_memory(err);
	for (; run->n_curve < node_count(points); run->n_curve++) {
		struct node point = node_at(points, run->n_curve);
		run->curve[run->n_curve] =
		    (struct zone_rate){node_real(point, "offset", NAN), node_real(point, "rate", NAN)};
	}
	run->curve_when = figure.when;
	for (uint64_t percent = 25; percent < 100; percent += 25)
		if (unit_run_rate_at(run, percent, &figure) && add(run, &figure, err))
			return -1;
	return 0;
}

static int add_figures(struct unit_run *run, struct node result, enum figure_id id,
                       struct error *err)
{
	const struct figure_type *type = &figure_types[id];

	if (type->section > SECTION_RECORDING &&
	    !node_text_is(result, "kind", section_names[type->section]))
		return 0;
	struct figure figure = {id, .when = conditions_of(result, type->section),
	                        .state = FINDING_MEASURED};
	if (type->fact_path)
		return add_fact(run, node_get(result_identity(result), type->fact_path), figure, err);
	if (id == FIGURE_IOPS_AT_DEPTH)
		return add_iops(run, node_get(result, "iops"), figure, err);
	if (id == FIGURE_RATE_AT)
		return add_curve(run, node_get(result, "zones"), figure, err);
	return add_finding(run, result, figure, err);
}

int unit_run_from_json(struct node result, struct unit_run *run, struct error *err)
{
	struct node identity = result_identity(result);

	*run = (struct unit_run){
	    .input = node_text(result, "input", NULL),
	    .kind = node_text(result, "kind", NULL),
	    .model = node_text(identity, "model_name", NULL),
	    .firmware = node_text(identity, "firmware_version", NULL),
	    .simulated = node_bool(result, "simulated", false),
	    .raid_volume = node_bool(result, "observations.raid_volume", false),
	    .unfinished = node_has(result, "state") && !node_text_is(result, "state", "complete"),
	    .is_measurement = node_has(result, "findings"),
	    .capacity_bytes = node_real(result, "observations.capacity_bytes", NAN),
	};
	const char *serial = node_text(identity, "serial_number", "");
	/* Simulated units often share a serial, and differ by the keys in their names. */
	run->unit = run->simulated             ? node_text(result, "drive_name", run->input)
	            : serial_is_masked(serial) ? run->input
	                                       : serial;
	for (enum figure_id id = 0; id < N_FIGURES; id++)
		if (add_figures(run, result, id, err))
			return -1;
	return 0;
}

int unit_runs_from_json(struct node results, struct unit_runs *runs, struct error *err)
{
	*runs = (struct unit_runs){calloc(node_count(results) + 1, sizeof *runs->items)};
	if (!runs->items)
		return error_no_memory(err);
	node_each (result, results)
		if (unit_run_from_json(result.value, &runs->items[runs->count++], err))
			return -1;
	return 0;
}
