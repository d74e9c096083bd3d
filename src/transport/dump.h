/* A drive's saved replies behind the transport interface. */
#pragma once

#include "transport/transport.h"

/* Reads the folder's replies into memory. It is never written to. */
MUST_CHECK int dump_open(const char *folder, struct transport **transport, struct error *err);
