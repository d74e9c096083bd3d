#include "api/open.h"

#include <string.h>

#include "base/text.h"
#include "drive/attach.h"
#include "drive/capture.h"
#include "sim/sim.h"

#define SERIAL_PREFIX "serial:"

static const struct {
	const char *prefix;
	int (*open)(const char *rest, struct transport **transport, struct error *err);
} stand_ins[] = {
    {"sim:", sim_open},
    {"dump:", capture_open},
};

int drive_open_named(const char *name, struct drive **drive, struct error *err)
{
	*drive = NULL;
	if (!name || !name[0])
		return error_set(err, ERROR_USAGE, "the drive's name is empty");
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
		struct transport *transport;
		if (!text_starts_with(name, stand_ins[i].prefix))
			continue;
		if (stand_ins[i].open(name + strlen(stand_ins[i].prefix), &transport, err))
			return -1;
		text_sanitize(transport->name, sizeof transport->name, name, strlen(name));
		return drive_open(transport, drive, err);
	}
	if (text_starts_with(name, SERIAL_PREFIX))
		return drive_open_serial(&host_real_roots, name + strlen(SERIAL_PREFIX), drive, err);
	return drive_open_node(&host_real_roots, name, drive, err);
}
