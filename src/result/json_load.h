/* json_loadb(), made safe for when memory runs out. For the files of this folder alone. */
#pragma once

#include <jansson.h>

/* errno is ENOMEM afterwards if, and only if, an allocation failed. */
json_t *json_load_guarded(const char *text, size_t length, json_error_t *problem);
