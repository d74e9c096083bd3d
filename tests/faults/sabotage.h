/* Misbehaves as SABOTAGE says, in the program's place, to show that the checks notice. */
#pragma once

#include "transport/transport.h"

void sabotage(struct transport *transport);
