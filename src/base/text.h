/* Bounded strings, and making untrusted bytes safe to show. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* These cut what does not fit and always terminate `out`. */
void text_copy(char *out, size_t size, const char *text);
void text_format(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
void text_vformat(char *out, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
void text_append(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Copies valid UTF-8; control characters, direction overrides and broken bytes become '?'. */
void text_sanitize(char *out, size_t size, const void *bytes, size_t length);
/* Makes one harmless path component: letters, digits and "._-", not starting with '.' or '-'. */
void text_file_name(char *out, size_t size, const char *text);

/* Cuts blanks off both ends, in place, and returns the new start. */
char *text_trim(char *text);
/* NULL equals nothing. */
bool text_equal(const char *a, const char *b);
/* Equal but for letter case and the choice among '-', '_' and ' '. */
bool text_alike(const char *a, const char *b);
/* Whether it is alike to one of the words, which end with NULL. */
bool text_is_among(const char *text, const char *const *words);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Makes "A, B and 3 more". Set `most`, which may be up to 16, and zero the rest. */
struct name_list {
	size_t most, count, named_length;
	char text[1024];
};

void name_list_add(struct name_list *list, const char *name);

/* Finds what a mistyped word meant: offer every candidate, then read `best` (NULL for none). */
struct suggestion {
	const char *typed;
	const char *best;
	size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
