/* One drive of a stored batch, as a row of "drives". */
#include <math.h>

#include "qualify/baseline.h"
#include "qualify/fleet_json.h"

struct copied {
	const char *to, *from;
};

static void copy_all(struct node to, struct node from, const struct copied *keys)
{
	for (; keys->to; keys++)
		node_set_copy(to, keys->to, node_get(from, keys->from ? keys->from : keys->to));
}

static void add_facts(const struct drive_row *row, const struct drive_record *record,
                      struct node out)
{
	static const struct copied of_entry[] = {{"model_name"},
	                                         {"firmware_version"},
	                                         {"capacity_bytes"},
	                                         {"wwn"},
	                                         {"drive"},
	                                         {"slot"},
	                                         {0}};
	static const struct copied of_batch[] = {
	    {"simulated"}, {"host"}, {"started_at"}, {"plan", "plan.name"}, {0}};
	static const struct copied of_bay[] = {{"bay"}, {"bay_has_light"}, {"kernel_serial"}, {0}};
	static const struct copied of_added[] = {{"host"}, {"started_at", "added_at"}, {0}};
	static const struct copied of_record[] = {
	    {"drive", "host.sg_node"}, /* where it was last found */
	    {"drive", "host.sd_node"},
	    {"slot", "host.slot"},
	    {"shared_link", "host.shared_link"},
	    {"declared_recording", "drive.declared_recording"},
	    {"listed_recording"},
	    {"power_on_hours", "stages." STAGE_HEALTH_BEFORE ".counters.power_on_hours"},
	    {"temperature_celsius", "temperature.current"},
	    {"highest_celsius", "temperature.highest"},
	    {"finished_at"},
	    {"pauses"},
	    {"paused_seconds"},
	    {0},
	};

	node_set_text(out, "serial_number", row->entry->serial);
	node_set_text(out, "verdict", verdict_name(VERDICT_INCONCLUSIVE));
	node_array(out, "reasons");
	copy_all(out, row->entry->stored, of_entry);
	copy_all(out, tree_root(row->batch->tree), of_batch);
	copy_all(out, row->entry->stored, of_added);
	copy_all(out, tree_root(record->tree), of_record);
	/* A resumed drive may have moved, also to where no bay is known. */
	struct node place = node_get(tree_root(record->tree), "host");
	copy_all(out, node_has(place, NULL) ? place : row->entry->stored, of_bay);
	node_set_text(out, "folder", row->folder);
}

/* "concerns" is filled later; making it here keeps the keys in the order they have always had. */
static void add_judgement(const struct judgement *judgement, struct node out)
{
	if (judgement->identity_concerns)
		node_array(out, "concerns");
	if (judgement->recording != RECORDING_UNKNOWN) {
		node_set_text(out, "recording", recording_names[judgement->recording]);
		node_set_text(out, "recording_state",
		              judgement->recording_is_measured ? "measured" : "likely");
	}
	if (judgement->concerns.count > (judgement->next_stage ? 1 : 0))
		node_array(out, "concerns");
	if (judgement->next_stage) {
		node_set_text(out, "stage", judgement->next_stage);
		node_array(out, "concerns");
	}
}

static void add_coverage(const struct coverage *coverage, struct node out)
{
	double capacity = (double)coverage->capacity_bytes;

	if (!coverage->capacity_bytes)
		return;
	out = node_object(out, "coverage");
	node_set_bool(out, "full_pass", coverage_is_full(coverage));
	node_set_bool(out, "sampled", coverage->read_bytes && !coverage_is_full(coverage));
	node_set_uint(out, "read_bytes", coverage->read_bytes);
	node_set_real(out, "share", (double)coverage->read_bytes / capacity);
	node_set_uint(out, "verified_bytes", coverage->verified_bytes);
	node_set_real(out, "verified_share", (double)coverage->verified_bytes / capacity);
	node_set_bool(out, "capacity_verified", coverage->capacity_verified);
}

static void add_stage(const char *name, const struct stage_outcome *outcome, bool detailed,
                      struct node out)
{
	static const struct copied brief[] = {{"drive_seconds"}, {"bytes_written"}, {"run"}, {0}};
	static const struct copied details[] = {
	    {"summary", "reasons.0"}, {"summary"}, {"counters"}, {"checks"}, {"defects"}, {0}};
	struct node stage = node_object(node_array(out, "stages"), NULL);

	node_set_text(stage, "name", name);
	node_set_text(stage, "state",
	              outcome->done                     ? "complete"
	              : node_has(outcome->stored, NULL) ? "incomplete"
	                                                : "not-run");
	copy_all(stage, outcome->stored, brief);
	if (detailed)
		copy_all(stage, outcome->stored, details);
	node_each (check, node_get(stage, "checks"))
		node_remove(check.value, "too_low");
}

static void add_measurements(const struct drive_row *row, const struct stage_outcome *outcome,
                             struct node out)
{
	static const struct copied measured[] = {
	    {"cache_bytes", "cache_bytes.value"}, {"rate_after", "rate_after.value"}, {0}};

	node_set_real(out, "drive_seconds",
	              node_real(out, "drive_seconds", 0) +
	                  node_real(outcome->stored, "drive_seconds", 0));
	node_set_real(out, "idle_seconds", row->idle_seconds);
	if (outcome->recording == RECORDING_DM_SMR)
		copy_all(out, outcome->stored, measured);
	node_each (speed, node_get(outcome->stored, "speeds")) {
		struct node copy = node_object(node_array(out, "speeds"), NULL);
		node_set_text(copy, "stage", outcome->name);
		node_merge(copy, speed.value);
		node_remove(copy, "section");
	}
}

void row_to_json(const struct drive_row *row, const struct drive_record *record,
                 struct live_state live, bool detailed, struct node out)
{
	static const struct copied of_progress[] = {
	    {"stage"}, {"activity"}, {"progress"}, {"left_seconds"}, {"temperature_celsius"}, {0}};
	const char *stage;

	add_facts(row, record, out);
	add_judgement(&row->judgement, out);
	baseline_outcome_to_json(&row->baseline, out);
	node_set_text(out, "state", row->finished ? "finished" : live.running ? "running" : "stopped");
	if (row->finished)
		node_set_real(out, "progress", 1);
	else
		copy_all(out, live.shown, of_progress);
	for (size_t i = 0; (stage = plan_stage_name(&row->batch->plan, i)); i++) {
		const struct stage_outcome *outcome = drive_record_outcome(record, stage);
		add_stage(stage, outcome, detailed, out);
		if (outcome->has_counters)
			node_merge(node_object(out, "counters"), node_get(outcome->stored, "counters"));
		if (outcome->done)
			add_measurements(row, outcome, out);
	}
	add_coverage(&row->judgement.coverage, out);
	if (row->judgement.worst_stall_seconds > 0)
		node_set_real(out, "worst_stall_seconds", row->judgement.worst_stall_seconds);
}
