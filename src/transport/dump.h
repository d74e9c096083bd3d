/* A drive's saved replies behind the transport interface, and the layout of their folder. */
#pragma once

#include "transport/transport.h"

/* What a capture says of itself. Folders of replies from other sources have none. */
#define DUMP_MANIFEST "capture.json"
#define DUMP_FORMAT "sgsmr-capture"
#define DUMP_FORMAT_VERSION 1

#define DUMP_PAGE_BYTES 512
#define DUMP_NAME_BYTES 32

/* Reads the folder's replies into memory. It is never written to. */
MUST_CHECK int dump_open(const char *folder, struct transport **transport, struct error *err);
