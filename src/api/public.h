/* What the public functions share. */
#pragma once

#include <sgsmr/sgsmr.h>

#include "drive/drive.h"

struct sgsmr_drive {
	struct drive *drive;
};

struct sgsmr_result {
	struct tree *tree;
	char *json;
};

/* Turns the outcome of an internal call into a status and a message. */
enum sgsmr_status public_status(int rc, const struct error *err, struct sgsmr_error *error);

MUST_CHECK int public_result_begin(struct sgsmr_result **result, struct error *err);
/* Seals the result after the call that filled it, or frees it when it has nothing to show. */
enum sgsmr_status public_result_end(struct sgsmr_result **result, int rc, struct error *err,
                                    struct sgsmr_error *error);
