/* Holds one measured figure against one expected figure. */
#pragma once

#include "result/verdict.h"

/* `why` gets a clause for anything but a pass. */
enum verdict figure_judge(struct node measured, struct node expected, char *why, size_t size);
