/* The descriptors and data buffers of timed commands. */
#pragma once

#include <poll.h>

#include "transport/sg.h"

/* One command's place. */
struct slot {
	struct command *command; /* NULL while it is free */
	uint8_t *buffer;
	unsigned lane;
	bool holds_zeros;
};

/*
 * A lane is a descriptor of the sg node. It carries 16 commands whose data the kernel copies,
 * or one whose data lies in the lane's own mapped buffer and is never copied.
 */
struct lanes {
	unsigned n_slots, n_lanes; /* no lanes: one slot, sent through the node's first descriptor */
	uint32_t slot_bytes;
	bool mapped;
	uint8_t *memory; /* of all slots, unless they are mapped */
	struct slot slots[TRANSPORT_DEEPEST];
	struct pollfd polls[TRANSPORT_DEEPEST];
};

/* Opens the target's node with these open(2) flags. Gives the descriptor, or -1 and errno. */
int sg_node_open(const struct sg_target *target, int flags);

/* `target` is NULL where the node takes one command at a time. */
MUST_CHECK int lanes_open(struct lanes *lanes, const struct sg_target *target, unsigned depth,
                          uint32_t bytes, struct error *err);
void lanes_close(struct lanes *lanes);
