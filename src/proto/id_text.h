/* The text fields of identity pages. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Drops padding (blanks or NULs) at both ends and makes the rest safe to show. */
void id_text_decode(char *out, size_t size, const uint8_t *field, size_t length);
