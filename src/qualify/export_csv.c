#include "qualify/export.h"
#include "qualify/store/csv.h"

/* Programs count on the order, so a new column goes last. */
/* clang-format off */
static const char *const columns[] = {
	"serial_number", "verdict", "model_name", "firmware_version", "capacity_bytes", "host", "drive",
	"slot", "plan", "state", "stage", "left_seconds", "temperature_celsius", "power_on_hours",
	"recording", "idle_seconds", "simulated", "reasons", "notes",
	"wwn", "bay", "started_at", "finished_at",
	"reallocated_sectors", "pending_sectors", "uncorrectable_errors", "link_errors",
	"outer_rate", "inner_rate", "mean_rate", "iops_depth1", "random_write_rate",
	"recording_state",
	NULL,
};
/* clang-format on */

/* Of two stages that measured it, the first. */
static struct node speed_named(struct node drive, const char *name)
{
	node_each (speed, node_get(drive, "speeds"))
		if (node_text_is(speed.value, "name", name))
			return node_get(speed.value, "value");
	return (struct node){0};
}

static void flatten(struct node drive, struct node row)
{
	for (const char *const *column = columns; *column; column++) {
		node_set_copy(row, *column, speed_named(drive, *column));
		node_set_copy(row, *column, node_get(drive, *column));
	}
	node_set_copy(row, "random_write_rate", speed_named(drive, "rate_before"));
	node_set_copy(row, "reallocated_sectors", node_get(drive, "counters.reallocated"));
	node_set_copy(row, "pending_sectors", node_get(drive, "counters.pending"));
	node_set_copy(row, "uncorrectable_errors", node_get(drive, "counters.uncorrectable"));
	node_set_copy(row, "link_errors", node_get(drive, "counters.link_errors"));
}

int export_csv(FILE *out, struct node result, struct error *err)
{
	struct tree *table;

	if (tree_new(&table, err))
		return -1;
	struct node rows = node_array(tree_root(table), "rows");
	node_each (drive, node_get(result, "drives"))
		flatten(drive.value, node_object(rows, NULL));
	int rc = tree_check(rows, err);
	if (!rc) {
		csv_write_heading(out, columns);
		node_each (row, rows)
			csv_write_row(out, row.value, columns);
	}
	tree_free(table);
	return rc;
}
