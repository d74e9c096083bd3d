/* A simulated drive behind the transport interface. */
#pragma once

#include "transport/transport.h"

/* `spec` is what follows "sim:": MODEL[,key=value...]. */
MUST_CHECK int sim_open(const char *spec, struct transport **transport, struct error *err);
