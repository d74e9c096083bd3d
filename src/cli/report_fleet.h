/* Qualifications among what `report` is given. */
#pragma once

#include "api/gather.h"

/* Judges them as one fleet, and adds to each drive that was not accepted what a return needs. */
MUST_CHECK int report_read_fleet(const char *const *folders, size_t n_folders,
                                 const struct gathering *how, struct node result,
                                 struct error *err);
