#include <stdlib.h>

#include "api/open.h"
#include "api/public.h"
#include "api/results.h"

enum sgsmr_status sgsmr_drive_open(const char *name, struct sgsmr_drive **drive,
                                   struct sgsmr_error *error)
{
	struct error err;

	*drive = calloc(1, sizeof **drive);
	int rc =
	    *drive ? drive_open_named(name ? name : "", &(*drive)->drive, &err) : error_no_memory(&err);
	if (rc) {
		free(*drive);
		*drive = NULL;
	}
	return public_status(rc, &err, error);
}

void sgsmr_drive_close(struct sgsmr_drive *drive)
{
	if (drive)
		drive_close(drive->drive);
	free(drive);
}

enum sgsmr_status sgsmr_drive_identify(struct sgsmr_drive *drive, struct sgsmr_result **result,
                                       struct sgsmr_error *error)
{
	struct error err;
	int rc = public_result_begin(result, &err);

	if (!rc)
		rc = results_identify(drive->drive, tree_root((*result)->tree), &err);
	return public_result_end(result, rc, &err, error);
}
