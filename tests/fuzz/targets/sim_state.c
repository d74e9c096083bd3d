/* The simulator's state file. The first byte chooses the drive, and the checksum is added. */
#include <string.h>
#include <zlib.h>

#include "api/open.h"
#include "fuzz/harness/files.h"
#include "fuzz/harness/product.h"

static const char *const names[] = {
    "sim:ST8000AS0002,state=state,capacity=1G,entries=16,slots=8,policy=pressure,dirty=0.5",
    "sim:smr-trim,state=state,capacity=1G,entries=16,slots=8,dirty=0.9",
    "sim:host-managed,state=state,capacity=2G",
    "sim:ssd,state=state,capacity=1G",
    "sim:sas,state=state,capacity=1G",
};

static bool open_and_use(const char *name)
{
	struct drive *drive;

	if (!worked(drive_open_named(name, &drive, &failure)))
		return false;
	assess_and_show(drive, true);
	exercise(drive);
	drive_close(drive);
	return true;
}

static bool run(struct input input)
{
	static uint8_t file[FUZZ_LONGEST_INPUT + sizeof(uint32_t)];
	const char *name = names[input_choose(&input, COUNT_OF(names))];
	size_t length = MIN(input.length, FUZZ_LONGEST_INPUT);
	uint32_t checksum = (uint32_t)crc32_z(0, input.bytes, length);

	memcpy(mempcpy(file, input.bytes, length), &checksum, sizeof checksum);
	files_write("state", (struct input){file, length + sizeof checksum});
	return open_and_use(name);
}

static void make_seeds(seed_fn *give)
{
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		files_remove("state");
		must(!open_and_use(names[i]));
		seed_begin();
		seed_add(&(uint8_t){i}, 1);
		seed_add_content("state");
		give((struct input){seed_made().bytes, seed_made().length - sizeof(uint32_t)});
	}
}

FUZZ_TARGET("sim_state", run, make_seeds, 15);
