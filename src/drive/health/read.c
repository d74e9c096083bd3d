#include "drive/health.h"
#include "drive/health/describe.h"

/* Some drives leave the field at zero or put something else in it. */
enum { LOWEST_LIMIT_CELSIUS = 30, HIGHEST_LIMIT_CELSIUS = 125 };

int health_read(struct drive *drive, struct node out, struct error *err)
{
	struct readings readings = {.drive = drive};

	readings_fetch_all(&readings);
	health_describe(drive_identity(drive), &readings, out);
	readings_cleanup(&readings);
	return readings.out_of_memory ? error_no_memory(err) : tree_check(out, err);
}

int health_temperature_limit(struct node health)
{
	int64_t limit =
	    node_int(health, "temperature.op_limit_max", node_int(health, "temperature.drive_trip", 0));

	return limit >= LOWEST_LIMIT_CELSIUS && limit <= HIGHEST_LIMIT_CELSIUS ? (int)limit : 0;
}

static enum health_poll pick_temperature(const struct readings *readings, struct node health,
                                         struct health_temperature *out, struct error *err)
{
	health_describe(drive_identity(readings->drive), readings, health);
	if (readings_check(readings, err) || tree_check(health, err))
		return HEALTH_POLL_FAILED;
	if (!node_has(health, "temperature.current")) {
		error_format(err, ERROR_SYSTEM, "the drive gives no temperature that can be trusted");
		return HEALTH_POLL_UNAVAILABLE;
	}
	out->celsius = (int)node_int(health, "temperature.current", 0);
	out->limit_celsius = health_temperature_limit(health);
	return HEALTH_POLL_ANSWERED;
}

enum health_poll health_poll_temperature(struct drive *drive, struct health_temperature *out,
                                         struct error *err)
{
	struct readings readings = {.drive = drive};
	struct tree *tree;

	if (tree_new(&tree, err))
		return HEALTH_POLL_FAILED;
	readings_fetch_temperature(&readings);
	enum health_poll poll = pick_temperature(&readings, tree_root(tree), out, err);
	readings_cleanup(&readings);
	tree_free(tree);
	return poll;
}
