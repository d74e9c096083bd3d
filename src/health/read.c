#include "health/read.h"

#include "health/fetch.h"
#include "health/pages.h"

int health_examine(struct drive *drive, struct health *health, struct error *err)
{
	struct readings readings = {.drive = drive};

	health_pages_fetch(&readings);
	readings.state = readings.lost ? STATE_READY : drive_state(drive);
	health_pages_decode(drive_identity(drive), &readings, health);
	readings_cleanup(&readings);
	if (drive_check_unreplaced(drive, err))
		return -1;
	return readings_check_memory(&readings, err);
}

enum health_poll health_poll_temperature(struct drive *drive, struct health_temperature *out,
                                         struct error *err)
{
	struct readings readings = {.drive = drive};
	struct health health = {0};

	/* Not SCT status: reading it during heavy writing can freeze some drives (Toshiba DT01ACA). */
	if (drive_identity(drive)->is_ata) {
		fetch_smart_data(&readings);
	} else {
		fetch_log_list(&readings);
		fetch_listed_log_page(&readings, LOG_PAGE_TEMPERATURE);
		fetch_listed_log_page(&readings, LOG_PAGE_EXCEPTIONS);
	}
	health_pages_decode(drive_identity(drive), &readings, &health);
	readings_cleanup(&readings);
	health_cleanup(&health);
	if (readings_check(&readings, err))
		return HEALTH_POLL_FAILED;
	if (!health.temperature.known) {
		error_format(err, ERROR_SYSTEM, "the drive gives no temperature that can be trusted");
		return HEALTH_POLL_UNAVAILABLE;
	}
	*out = (struct health_temperature){health.temperature.value, health_limit_celsius(&health)};
	return HEALTH_POLL_ANSWERED;
}

bool health_leave_asleep(enum power_mode mode, struct health *health)
{
	if (mode != POWER_MODE_UNKNOWN && mode != POWER_MODE_STANDBY)
		return false;
	health_add_gap(
	    health, "all health pages", true,
	    mode == POWER_MODE_STANDBY
	        ? "the drive is in standby, and was left asleep"
	        : "this path does not tell whether the drive is asleep, so it was left alone");
	return true;
}
