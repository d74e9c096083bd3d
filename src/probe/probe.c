#include "probe/probe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

const struct probe *probe_find(const char *name)
{
	static const struct probe *const probes[] = {&cachemap_probe, &zones_probe,  &iops_probe,
	                                             &surface_probe,  &detect_probe, &recover_probe};

	for (size_t i = 0; i < COUNT_OF(probes); i++)
		if (text_equal(probes[i]->name, name))
			return probes[i];
	return NULL;
}

int probe_new_settings(const struct probe *probe, void **settings, struct error *err)
{
	*settings = calloc(1, probe->settings_size);
	if (!*settings)
		return error_no_memory(err);
	if (probe->defaults)
		memcpy(*settings, probe->defaults, probe->settings_size);
	return 0;
}

static int check_whole_blocks(const char *what, uint64_t bytes, uint32_t block_bytes,
                              struct error *err)
{
	if (bytes % block_bytes)
		return error_set(err, ERROR_USAGE,
		                 "%s %" PRIu64 " is not a whole number of this drive's %" PRIu32
		                 "-byte blocks",
		                 what, bytes, block_bytes);
	return 0;
}

int probe_check_range(const struct drive *drive, const char *what, uint64_t size_bytes,
                      uint64_t offset_bytes, uint64_t *span_bytes, struct error *err)
{
	const struct identity *identity = drive_identity(drive);
	uint64_t capacity = identity->n_blocks * identity->block_bytes;

	if (!size_bytes)
		return error_set(err, ERROR_USAGE, "%s must be above 0", what);
	if (check_whole_blocks(what, size_bytes, identity->block_bytes, err) ||
	    check_whole_blocks("--offset", offset_bytes, identity->block_bytes, err) ||
	    check_whole_blocks("--span", *span_bytes, identity->block_bytes, err))
		return -1;
	if (offset_bytes >= capacity || *span_bytes > capacity - offset_bytes)
		return error_set(
		    err, ERROR_USAGE,
		    "--offset and --span reach past the end of the drive, at %" PRIu64 " bytes", capacity);
	if (!*span_bytes)
		*span_bytes = capacity - offset_bytes;
	if (size_bytes > *span_bytes)
		return error_set(err, ERROR_USAGE, "%s %s is larger than the span, %s", what,
		                 size_text((double)size_bytes).s, size_text((double)*span_bytes).s);
	return 0;
}
