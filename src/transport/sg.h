/* A real drive behind the transport interface: SG_IO on an sg or sd node. */
#pragma once

#include <sys/types.h>

#include "transport/transport.h"

struct sg_target {
	const char *path;
	/* What the node was when it was looked up; opening fails if it has become another. */
	bool is_block;
	dev_t number;
	/* The kernel's own sg driver is behind it, so it can queue commands and share its buffers. */
	bool is_sg_driver;
	uint32_t max_transfer_bytes;
};

/* Sends nothing. Fails with ERROR_USAGE when the node does not know SG_IO. */
MUST_CHECK int sg_open(const struct sg_target *target, struct transport **transport,
                       struct error *err);
