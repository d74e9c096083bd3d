/* What the findings of a run that was cut short are worth. */
#pragma once

#include "result/tree.h"

/* Withdraws what rests on something not having happened, and keeps figures from being judged. */
void unfinished_qualify(struct node result);
