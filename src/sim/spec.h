/* A simulated drive's name, MODEL[,key=value...], turned into the figures of one unit. */
#pragma once

#include "sim/faults.h"
#include "sim/figures.h"

struct spec {
	struct figures figures;
	struct faults faults;
	uint64_t seed;
	const char *serial, *state_path, *bus_name;
	uint64_t transfer_bytes, queue_depth;
	double dirty, spread, speed, pace, jitter_seconds;

	uint64_t given; /* a bit for each row of spec_options */
	char *text;     /* what the strings above, and the persona's, point into */
	struct persona *persona;
};

extern const struct option spec_options[];

/* Fills a zeroed `spec`, which needs spec_cleanup() whatever the outcome. */
MUST_CHECK int spec_parse(struct spec *spec, const char *text, struct error *err);
void spec_cleanup(struct spec *spec);
bool spec_has(const struct spec *spec, const char *key);
/* The last step of spec_parse(): makes the figures that no key set agree with those that one did.
 */
MUST_CHECK int spec_derive(struct spec *spec, const struct figures *model, struct error *err);
