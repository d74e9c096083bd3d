/* A link that simulated drives share, also across processes, through a small mapped file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct bus {
	_Atomic uint64_t *last_busy_ns; /* of each seat, in real time; NULL when not on a bus */
	int fd;
	unsigned seat;
	uint64_t busy_since_ns;
	bool transferring, rested;
};

MUST_CHECK int bus_join(struct bus *bus, const char *name, struct error *err);
void bus_leave(struct bus *bus);
/* Notes a large transfer, and returns how many drives are making them, this one included. */
unsigned bus_use(struct bus *bus, uint64_t real_ns);
/* The transfer that bus_use() noted has ended. */
void bus_finish(struct bus *bus, uint64_t real_ns);
/* This drive's spell of large transfers may be over. */
void bus_rest(struct bus *bus);
