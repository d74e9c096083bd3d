/* The part of a model string that names the model. */
#pragma once

#include <stddef.h>

/* "WD6000HLHX" of "WDC WD6000HLHX-01JJPV0": without the maker's word and the variant. */
void model_token(const char *model, char *out, size_t size);
