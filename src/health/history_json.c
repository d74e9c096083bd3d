/* Reads two results of `health`, and writes what changed between them. */
#include <time.h>

#include "base/text.h"
#include "base/units.h"
#include "health/health_json.h"
#include "health/history.h"
#include "result/concern_json.h"
#include "result/finding.h"

#define CYCLES "scsi_start_stop_cycle_counter.accumulated_"

enum { ATTRIBUTE_ID_START_STOP = 4, ATTRIBUTE_ID_LOAD_CYCLES = 193 };

static struct health_count count_at(struct node node, const char *path)
{
	return (struct health_count){node_int(node, path, -1) >= 0, node_uint(node, path, 0)};
}

static struct health_count attribute_count(struct node health, int id)
{
	if (node_bool(health, "ata_smart_attributes.verified", false))
		node_each (row, node_get(health, "ata_smart_attributes.table"))
			if (node_int(row.value, "id", 0) == id)
				return count_at(node_first(node_get(row.value, "decoded")).value, NULL);
	return (struct health_count){0};
}

static struct health_count either(struct health_count first, struct health_count second)
{
	return first.known ? first : second;
}

/* What two readings have in common, since a log that one lacks would pass for growth. */
struct sources {
	bool attributes_only;
	const char *error_count; /* its path; the two error logs count different errors */
};

static bool both_have(struct node a, struct node b, const char *path)
{
	return node_has(a, path) && node_has(b, path);
}

static struct sources sources_of(struct node a, struct node b)
{
	static const char *const logs[] = {"ata_device_statistics", "ata_pending_defects_log"};
	struct sources sources = {.error_count = "ata_smart_error_log.extended.count"};

	for (size_t i = 0; i < COUNT_OF(logs); i++)
		if (node_has(a, logs[i]) != node_has(b, logs[i]))
			sources.attributes_only = both_have(a, b, "ata_smart_attributes");
	if (!both_have(a, b, sources.error_count))
		sources.error_count = "ata_smart_error_log.summary.count";
	return sources;
}

static struct lifetime_counts counts_from_json(struct node health, struct sources sources)
{
	static const int ids[][2] = {{HEALTH_REALLOCATED, ATTRIBUTE_REALLOCATED},
	                             {HEALTH_PENDING, ATTRIBUTE_PENDING},
	                             {HEALTH_UNCORRECTABLE, ATTRIBUTE_REPORTED_UNCORRECTABLE},
	                             {HEALTH_UNCORRECTABLE, ATTRIBUTE_OFFLINE_UNCORRECTABLE},
	                             {HEALTH_LINK_ERRORS, ATTRIBUTE_LINK_CRC}};
	struct health_counters counters = {0};

	if (!sources.attributes_only)
		health_counters_from_json(&counters, node_get(health, "counters"));
	for (size_t i = 0; sources.attributes_only && i < COUNT_OF(ids); i++) {
		struct health_count count = attribute_count(health, ids[i][1]);
		if (count.known)
			health_raise_counter(&counters, ids[i][0], count.value);
	}
	struct lifetime_counts counts = lifetime_counts_of(&counters);
	counts.of[HEALTH_HOURS] =
	    either(count_at(health, "power_on_time.hours"), counts.of[HEALTH_HOURS]);
	counts.of[LIFETIME_LOGGED_ERRORS] = count_at(health, sources.error_count);
	counts.of[LIFETIME_NON_MEDIUM_ERRORS] =
	    count_at(health, "scsi_other_errors.non_medium_error_count");
	counts.of[LIFETIME_FARM_HOURS] =
	    count_at(health, "seagate_farm_log.page_1_drive_information.poh");
	counts.of[LIFETIME_POWER_CYCLES] = count_at(health, "power_cycle_count");
	counts.of[LIFETIME_START_STOP_CYCLES] =
	    either(count_at(health, CYCLES "start_stop_cycles"),
	           attribute_count(health, ATTRIBUTE_ID_START_STOP));
	counts.of[LIFETIME_LOAD_CYCLES] = either(count_at(health, CYCLES "load_unload_cycles"),
	                                         attribute_count(health, ATTRIBUTE_ID_LOAD_CYCLES));
	return counts;
}

/* As if it were UTC; 0 where there is none. */
static int64_t date_of_report(struct node health)
{
	const char *text = node_text(health, "smartctl_report.local_time", "");
	struct tm fields = {0};
	int64_t seconds = strptime(text, "%a %b %d %H:%M:%S %Y", &fields) ? timegm(&fields) : 0;

	return MAX(seconds, 0);
}

/* Clean up its concerns. */
static struct dated_reading reading_from_json(struct history_side side, struct sources sources)
{
	struct node health = side.health;
	struct dated_reading reading = {
	    .model = node_text(health, "model_name", ""),
	    .model_number = side.model_number,
	    .serial = node_text(health, "serial_number", ""),
	    .wwn_id = node_uint(health, "wwn.id", 0),
	    .capacity_bytes = node_uint(health, "user_capacity.bytes", 0),
	    .read_at = date_of_report(health),
	    .is_live = side.is_live,
	    .counts = counts_from_json(health, sources),
	    .smart_passed = {node_has(health, "smart_status.passed"),
	                     node_bool(health, "smart_status.passed", false)},
	    .failed_self_test_hour = count_at(health, "self_test_failure.lifetime_hours"),
	    .has_self_test_log =
	        node_has(health, "ata_smart_self_test_log") || node_has(health, "scsi_self_test_0"),
	};

	concerns_from_json(&reading.concerns, node_get(health, "concerns"));
	if (node_bool(health, "serial_from_bridge", false))
		reading.serial = "";
	return reading;
}

static void counts_to_json(const struct dated_reading *a, const struct dated_reading *b,
                           const struct growth *growth, struct node rows)
{
	for (size_t i = 0; i < N_LIFETIME_COUNTS; i++) {
		if (!a->counts.of[i].known && !b->counts.of[i].known)
			continue;
		struct node row = node_object(rows, NULL);
		node_set_text(row, "name", lifetime_count_names[i].key);
		node_set_text(row, "label", lifetime_count_names[i].label);
		if (a->counts.of[i].known)
			node_set_uint(row, "a", a->counts.of[i].value);
		if (b->counts.of[i].known)
			node_set_uint(row, "b", b->counts.of[i].value);
		if (growth->of[i].trend != TREND_UNKNOWN)
			node_set_int(row, "change", (int64_t)growth->of[i].to - (int64_t)growth->of[i].from);
	}
}

static const char *outcome_text(const struct history *history)
{
	const struct concerns *concerns = &history->concerns;

	if (concerns_verdict(concerns) == VERDICT_FAIL)
		return "it got worse";
	if (concerns_verdict(concerns) != VERDICT_PASS)
		return "its hours ran backwards, so growth cannot be judged";
	if (growth_misses_media(&history->growth))
		return "no count of bad sectors is in both readings";
	if (history->growth.of[HEALTH_PENDING].trend == TREND_GREW ||
	    history->growth.of[HEALTH_UNCORRECTABLE].trend == TREND_GREW)
		return "one count grew, which its other records do not bear out";
	if (concerns_have(concerns, CAUSE_LINK, VERDICT_PASS))
		return "its link had errors, and no count of bad sectors grew";
	return "no count of bad sectors grew";
}

static void write_lead(const struct history *history, char *out, size_t size)
{
	const struct count_change *hours = &history->growth.of[HEALTH_HOURS];
	const char *earlier = history->b_is_earlier ? "B" : "A";

	text_copy(out, size,
	          history->sameness == DRIVES_SAME
	              ? "One drive, read twice"
	              : "A serial number is masked or missing. If this is one drive");
	text_append(out, size, ": %s.", outcome_text(history));
	if (history->basis == ORDER_AS_GIVEN)
		text_append(out, size,
		            " Nothing shows which reading is the earlier, so A is taken as that.");
	else if (hours->trend == TREND_GREW)
		text_append(out, size, " %s is the earlier, by %s power-on hour%s.", earlier,
		            count_text(hours->to - hours->from).s, hours->to - hours->from == 1 ? "" : "s");
	else
		text_append(out, size, " %s is the earlier%s.", earlier,
		            history->basis == ORDER_BY_DATES ? "" : ", by its counts");
}

static void add_notes(const struct history *history, bool attributes_only, struct node result)
{
	if (history->b_is_earlier && history->basis == ORDER_BY_COUNTS)
		result_note(result, "B is taken as the earlier because its counts are lower. If it was "
		                    "read later, the drive's SMART data was reset.");
	if (attributes_only)
		result_note(result, "One reading has logs that the other lacks, so the counts are taken "
		                    "from the SMART attributes alone.");
}

void history_to_json(struct history_side a, struct history_side b, struct node result, char *lead,
                     size_t lead_size)
{
	static const char *const samenesses[] = {"no", "unlikely", "unknown", "yes"};
	static const char *const bases[] = {"assumed", "counts", "dates"};
	struct sources sources = sources_of(a.health, b.health);
	struct dated_reading first = reading_from_json(a, sources);
	struct dated_reading second = reading_from_json(b, sources);
	struct node out = node_object(result, "health");
	struct history history;

	history_find(&first, &second, &history);
	node_set_text(out, "same_drive", samenesses[history.sameness]);
	if (history.sameness < DRIVES_MAYBE_SAME) {
		first.counts = counts_from_json(a.health, sources_of(a.health, a.health));
		second.counts = counts_from_json(b.health, sources_of(b.health, b.health));
		text_copy(lead, lead_size,
		          history.sameness == DRIVES_DIFFERENT
		              ? "Two different drives."
		              : "Probably two drives: a serial number is masked or missing, and the counts "
		                "fit one drive only if its SMART data was reset.");
	} else {
		node_set_text(out, "earlier", history.b_is_earlier ? "b" : "a");
		node_set_text(out, "ordered_by", bases[history.basis]);
		concerns_to_json(&history.concerns, node_array(out, "concerns"));
		write_lead(&history, lead, lead_size);
		add_notes(&history, sources.attributes_only, result);
	}
	counts_to_json(&first, &second, &history.growth, node_array(out, "counts"));
	if (history.concerns.incomplete || first.concerns.incomplete || second.concerns.incomplete)
		tree_mark_incomplete(result);
	concerns_cleanup(&history.concerns);
	concerns_cleanup(&first.concerns);
	concerns_cleanup(&second.concerns);
}
