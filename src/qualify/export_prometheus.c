#include <math.h>
#include <time.h>

#include "base/text.h"
#include "qualify/export.h"
#include "record/run_folder.h"

static const char *const verdicts[] = {"pass", "inconclusive", "fail", NULL};
static const char *const states[] = {"running", "stopped", "finished", NULL};

/* The tree has made text valid UTF-8 without line breaks. */
static void put_label(FILE *out, char before, const char *name, const char *text)
{
	fprintf(out, "%c%s=\"", before, name);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			fputc('\\', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static void put_value(FILE *out, double value)
{
	fprintf(out, "} %.*g\n", TREE_REAL_DIGITS, value);
}

/* All are gauges: even a lifetime count is one test's reading, and stands still after it. */
static void put_heading(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP sgsmr_%s %s\n# TYPE sgsmr_%s gauge\n", name, help, name);
}

/* Serials may be blank or repeat, but no two drives have one folder. */
static void begin_drive(FILE *out, const char *name, struct node drive)
{
	fprintf(out, "sgsmr_%s", name);
	put_label(out, '{', "serial_number", node_text(drive, "serial_number", ""));
	put_label(out, ',', "folder", node_text(drive, "folder", ""));
}

/* Whether an earlier item has the same texts at all `keys`, which end with NULL. */
static bool repeats(struct node list, struct node_cursor item, const char *const *keys)
{
	for (size_t i = 0; i < item.index; i++) {
		const char *const *key = keys;
		while (*key &&
		       text_equal(node_text(node_at(list, i), *key, ""), node_text(item.value, *key, "")))
			key++;
		if (!*key)
			return true;
	}
	return false;
}

static void put_totals(FILE *out, struct node result)
{
	struct node batches = node_get(result, "batches");

	put_heading(out, "drives", "Drives by verdict; one that has not finished is not a pass.");
	for (const char *const *verdict = verdicts; *verdict; verdict++) {
		fputs("sgsmr_drives", out);
		put_label(out, '{', "verdict", *verdict);
		put_value(out, node_real(node_get(result, "counts"), *verdict, 0));
	}
	put_heading(out, "drives_unfinished", "Drives whose test has not finished.");
	fprintf(out, "sgsmr_drives_unfinished %.0f\n", node_real(result, "counts.unfinished", 0));
	put_heading(out, "batch_state", "1 for the state that the batch is in.");
	node_each (batch, batches) {
		if (repeats(batches, batch, (const char *[]){"folder", NULL}))
			continue;
		for (const char *const *state = states; *state; state++) {
			fputs("sgsmr_batch_state", out);
			put_label(out, '{', "folder", node_text(batch.value, "folder", ""));
			put_label(out, ',', "state", *state);
			put_value(out, node_text_is(batch.value, "state", *state));
		}
	}
}

static void put_identities(FILE *out, struct node drives)
{
	static const char *const keys[] = {
	    "model_name", "firmware_version", "wwn", "host", "drive", "slot", "bay", "plan",
	    "recording",  "recording_state"};

	put_heading(out, "drive_info", "What the drive is, and where.");
	node_each (drive, drives) {
		begin_drive(out, "drive_info", drive.value);
		for (size_t i = 0; i < COUNT_OF(keys); i++)
			if (node_has(drive.value, keys[i]))
				put_label(out, ',', keys[i], node_text(drive.value, keys[i], ""));
		put_label(out, ',', "simulated", node_bool(drive.value, "simulated", false) ? "yes" : "no");
		put_value(out, 1);
	}
}

/* A series for every choice, so that none vanishes when the drive changes. */
static void put_choice(FILE *out, struct node drives, const char *key, const char *const *choices)
{
	char name[32], help[64];

	text_format(name, sizeof name, "drive_%s", key);
	text_format(help, sizeof help, "1 for the drive's present %s.", key);
	put_heading(out, name, help);
	node_each (drive, drives) {
		for (const char *const *choice = choices; *choice; choice++) {
			begin_drive(out, name, drive.value);
			put_label(out, ',', key, *choice);
			put_value(out, node_text_is(drive.value, key, *choice));
		}
	}
}

/* A date counts as its seconds since 1970. */
static double number_of(struct node value)
{
	struct tm fields = {0};

	if (strptime(node_text(value, NULL, ""), RUN_TIME_FORMAT, &fields))
		return (double)timegm(&fields);
	return node_real(value, NULL, NAN);
}

/* What was not read has no sample, and so is never taken for zero. */
static void put_numbers(FILE *out, struct node drives)
{
	static const struct {
		const char *name, *key, *help;
		double scale;
	} numbers[] = {
	    {"drive_progress_ratio", "progress", "How much of its test is done, from 0 to 1."},
	    {"drive_left_seconds", "left_seconds", "Time left, without waits for a turn."},
	    {"drive_started_timestamp_seconds", "started_at", "When it came to its batch."},
	    {"drive_finished_timestamp_seconds", "finished_at", "When its test finished."},
	    {"drive_capacity_bytes", "capacity_bytes", "Its capacity."},
	    {"drive_temperature_celsius", "temperature_celsius", "Its last temperature in the test."},
	    {"drive_highest_temperature_celsius", "highest_celsius", "The highest in the test."},
	    {"drive_power_on_seconds", "power_on_hours", "Its time powered on, at arrival.", 3600},
	    {"drive_reallocated_sectors", "counters.reallocated", "Reallocated sectors, as last read."},
	    {"drive_pending_sectors", "counters.pending", "Pending sectors, as last read."},
	    {"drive_uncorrectable_errors", "counters.uncorrectable",
	     "Uncorrectable errors, as last read."},
	    {"drive_link_errors", "counters.link_errors", "CRC errors on its link, as last read."},
	    {"drive_worst_stall_seconds", "worst_stall_seconds", "Its slowest command."},
	    {"drive_idle_seconds", "idle_seconds", "How long it should idle before deployment."},
	};

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		put_heading(out, numbers[i].name, numbers[i].help);
		node_each (drive, drives) {
			double value = number_of(node_get(drive.value, numbers[i].key));
			if (!isfinite(value))
				continue;
			begin_drive(out, numbers[i].name, drive.value);
			put_value(out, value * MAX(numbers[i].scale, 1));
		}
	}
}

static void put_speeds(FILE *out, struct node drives, bool iops)
{
	const char *name = iops ? "drive_iops" : "drive_rate_bytes_per_second";

	put_heading(out, name, iops ? "Random commands a second, as measured." : "A measured rate.");
	node_each (drive, drives) {
		struct node speeds = node_get(drive.value, "speeds");
		node_each (speed, speeds) {
			const char *figure = node_text(speed.value, "name", "");
			double value = node_real(speed.value, "value", NAN);
			if (text_starts_with(figure, "iops") != iops || !figure[0] || !isfinite(value) ||
			    repeats(speeds, speed, (const char *[]){"stage", "name", "when", NULL}))
				continue;
			begin_drive(out, name, drive.value);
			put_label(out, ',', "stage", node_text(speed.value, "stage", ""));
			put_label(out, ',', "figure", figure);
			put_label(out, ',', "settings", node_text(speed.value, "when", ""));
			put_value(out, value);
		}
	}
}

void export_prometheus(FILE *out, struct node result)
{
	struct node drives = node_get(result, "drives");

	put_totals(out, result);
	put_identities(out, drives);
	put_choice(out, drives, "verdict", verdicts);
	put_choice(out, drives, "state", states);
	put_numbers(out, drives);
	put_speeds(out, drives, false);
	put_speeds(out, drives, true);
}
