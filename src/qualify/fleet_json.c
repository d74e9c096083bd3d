#include "qualify/fleet_json.h"

#include "base/text.h"
#include "qualify/baseline.h"
#include "result/concern_json.h"

enum { MOST_NAMED = 12 };

static size_t count_drives(const struct batch *batch)
{
	size_t count = 0;

	for (size_t i = 0; i < batch->n_entries; i++)
		count += batch_first_test(batch, &batch->entries[i]) == &batch->entries[i];
	return count;
}

void batch_summary_to_json(const struct batch *batch, const char *folder, bool running,
                           bool finished, struct node result)
{
	struct node stored = tree_root(batch->tree);

	node_set_bool(result, "simulated", batch->simulated);
	struct node out = node_object(node_array(result, "batches"), NULL);
	node_set_text(out, "folder", folder);
	node_set_copy(out, "host", node_get(stored, "host"));
	node_set_copy(out, "started_at", node_get(stored, "started_at"));
	node_set_copy(out, "plan", node_get(stored, "plan.name"));
	node_set_copy(out, "policy", node_get(stored, "plan.policy"));
	node_set_bool(out, "writes", plan_writes(&batch->plan));
	if (plan_keeps_data(&batch->plan))
		node_set_bool(out, "keeps_data", true);
	if (batch->baseline.folder)
		node_set_text(out, "baseline", batch->baseline.folder);
	node_set_uint(out, "drive_count", count_drives(batch));
	node_set_text(out, "state", running ? "running" : finished ? "finished" : "stopped");
}

static void add_verdict(struct concerns *concerns, struct node out)
{
	node_set_text(out, "verdict", verdict_name(concerns_verdict(concerns)));
	concerns_to_json(concerns, node_array(out, "concerns"));
	concerns_sort(concerns);
	concerns_texts_to_json(concerns, node_get(out, "reasons"), node_array(out, "notes"));
}

static void list_drives(struct drive_rows *rows, enum verdict verdict, struct node written,
                        struct node result)
{
	struct name_list names = {.most = MOST_NAMED};

	for (size_t i = 0; i < rows->count; i++) {
		struct drive_row *row = &rows->items[i];
		struct node out = node_at(written, row->source);
		if (row_verdict(row) != verdict)
			continue;
		add_verdict(&row->judgement.concerns, out);
		node_set_copy(node_array(result, "drives"), NULL, out);
		name_list_add(&names,
		              row->entry->serial[0] ? row->entry->serial : node_text(out, "drive", ""));
	}
	if (names.count && verdict != VERDICT_PASS)
		verdict_add(result, verdict, "%s: %s.", verdict == VERDICT_FAIL ? "Failed" : "Inconclusive",
		            names.text);
	node_set_uint(node_object(result, "counts"), verdict_name(verdict), names.count);
}

static void totals_to_json(struct totals totals, size_t n_drives, struct node result)
{
	const size_t *counts = totals.counts;
	char summary[256];

	node_set_uint(result, "counts.unfinished", totals.n_unfinished);
	node_set_real(result, "idle_seconds", totals.idle_seconds);
	text_format(summary, sizeof summary, "Of %zu drive%s: %zu passed, %zu failed, %zu inconclusive",
	            n_drives, n_drives == 1 ? "" : "s", counts[VERDICT_PASS], counts[VERDICT_FAIL],
	            counts[VERDICT_INCONCLUSIVE]);
	if (totals.n_unfinished)
		text_append(summary, sizeof summary, " (%zu not finished)", totals.n_unfinished);
	node_set_format(result, "summary", "%s.", summary);
	if (totals.idle_seconds > 0) {
		struct node advice = node_object(node_array(result, "advice"), NULL);
		node_set_text(advice, "topic", "idle-now");
		node_set_format(
		    advice, "text",
		    "Before deployment, leave the SMR drives powered and idle for up to %s from "
		    "the end of their test, so that they empty their caches.",
		    duration_text(totals.idle_seconds).s);
		node_set_real(advice, "idle_seconds", totals.idle_seconds);
	}
	if (totals.n_unfinished && counts[VERDICT_PASS])
		result_note(result, "Drives are compared with their peers, so a verdict can still change "
		                    "until all have finished.");
}

void fleet_to_json(struct drive_rows *rows, const struct peers *peers, struct node written,
                   struct node result)
{
	peers_to_json(peers, rows, written, node_array(result, "models"));
	verdict_raise(result, VERDICT_PASS);
	for (int verdict = VERDICT_FAIL; verdict >= VERDICT_PASS; verdict--)
		list_drives(rows, verdict, written, result);
	totals_to_json(rows_totals(rows), rows->count, result);
	baseline_sum_up(rows, result);
}
