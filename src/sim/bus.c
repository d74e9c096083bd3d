#include "sim/bus.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define SEATS 256
#define TABLE_BYTES (SEATS * sizeof(uint64_t))
/* A drive that has moved nothing for this long, in real time, has left the link to the others. */
#define QUIET_NS (200 * NS_PER_MS)
/* A rest shorter than this was no wait for a turn. */
#define BRIEF_REST_NS NS_PER_MS

/* A seat is a lock on one byte, so that a killed process gives it up. */
static int take_seat(struct bus *bus, const char *path, struct error *err)
{
	if (ftruncate(bus->fd, TABLE_BYTES))
		return error_errno(err, ERROR_SYSTEM, "cannot write %s", path);
	for (bus->seat = 0; bus->seat < SEATS; bus->seat++) {
		struct flock lock = {.l_type = F_WRLCK, .l_start = bus->seat, .l_len = 1};
		if (fcntl(bus->fd, F_OFD_SETLK, &lock))
			continue;
		void *table = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, bus->fd, 0);
		if (table == MAP_FAILED)
			return error_errno(err, ERROR_SYSTEM, "cannot map %s", path);
		bus->last_busy_ns = table;
		return 0;
	}
	return error_set(err, ERROR_USAGE, "simulator key bus: at most %d drives share one", SEATS);
}

int bus_join(struct bus *bus, const char *name, struct error *err)
{
	const char *folder = getenv("TMPDIR");
	char harmless[100], file[140], path[PATH_MAX];

	text_file_name(harmless, sizeof harmless, name);
	text_format(file, sizeof file, "sgsmr-bus-%u-%s", (unsigned)geteuid(), harmless);
	if (path_join(path, folder && folder[0] ? folder : "/tmp", file, err))
		return -1;
	bus->fd = file_open_for_writing(path, O_CREAT, err);
	if (bus->fd < 0)
		return -1;
	if (!take_seat(bus, path, err))
		return 0;
	close(bus->fd);
	return -1;
}

void bus_leave(struct bus *bus)
{
	if (!bus->last_busy_ns)
		return;
	bus->last_busy_ns[bus->seat] = 0;
	munmap((void *)bus->last_busy_ns, TABLE_BYTES);
	close(bus->fd);
}

unsigned bus_use(struct bus *bus, uint64_t real_ns)
{
	unsigned n_busy = 1;

	if (real_ns - bus->last_busy_ns[bus->seat] > (bus->rested ? BRIEF_REST_NS : QUIET_NS))
		bus->busy_since_ns = real_ns;
	bus->rested = false;
	bus->transferring = true;
	bus->last_busy_ns[bus->seat] = real_ns;
	/* One that finished before this drive began took its turn, and is not in the way. */
	for (unsigned seat = 0; seat < SEATS; seat++) {
		uint64_t busy_ns = bus->last_busy_ns[seat];
		n_busy += seat != bus->seat && busy_ns > bus->busy_since_ns &&
		          busy_ns + QUIET_NS > real_ns && busy_ns < real_ns + QUIET_NS;
	}
	return n_busy;
}

void bus_finish(struct bus *bus, uint64_t real_ns)
{
	bus->last_busy_ns[bus->seat] = real_ns;
	bus->transferring = false;
}

void bus_rest(struct bus *bus)
{
	bus->rested = true;
}
