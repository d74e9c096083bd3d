#include "base/fields.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"

#define LONGEST_NUMBER 64
#define GROUP_DIGITS 3
#define MOST_EXACT_DIGITS 15

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

char fields_separator(const char *line)
{
	static const char by_rank[] = "\t;|";
	const char *start = line + strspn(line, " "), *best = NULL;
	bool quoted = false, comma = false, only_decimal = true, blank = false, word_has_comma = false;

	for (const char *at = start; *at; at++) {
		if (is_digit(*at))
			continue;
		const char *ranked = strchr(by_rank, *at);

		if (*at == '"')
			quoted = !quoted;
		if (quoted)
			continue;
		if (ranked && (!best || ranked < best))
			best = ranked;
		if (*at == ' ') {
			blank |= at[1] && at[1] != ' ';
			word_has_comma = false;
		} else if (*at == ',') {
			only_decimal &= !word_has_comma && at > start && is_digit(at[-1]) && is_digit(at[1]);
			comma = word_has_comma = true;
		}
	}
	if (best)
		return *best;
	return comma && !(only_decimal && blank) ? ',' : ' ';
}

/* Ends the field that starts at `at` and returns where the next one starts, or NULL. */
static char *cut_field(char *at, char separator)
{
	char *out = at;
	bool quoted = *at == '"';

	for (at += quoted; *at && (quoted || *at != separator); at++) {
		if (quoted && *at == '"' && at[1] != '"') {
			quoted = false;
			continue;
		}
		at += quoted && *at == '"';
		*out++ = *at;
	}
	char *next = *at ? at + 1 : NULL;
	*out = '\0';
	return next;
}

void fields_split(char *line, char separator, struct fields *fields)
{
	size_t n_seen = 0;

	fields->count = 0;
	for (char *at = line; at && n_seen < FIELDS_MOST;) {
		char *field = at + strspn(at, " ");

		at = cut_field(field, separator);
		fields->text[n_seen] = text_trim(field);
		if (*fields->text[n_seen++])
			fields->count = n_seen;
	}
}

/* The length of the mark between two groups of digits at `at`, or 0. */
static size_t group_mark_length(const char *at, char decimal)
{
	static const char *const marks[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf"};

	for (size_t i = 0; i < COUNT_OF(marks) && *at != decimal; i++) {
		size_t length = strlen(marks[i]);

		if (text_starts_with(at, marks[i]) && strspn(at + length, "0123456789") == GROUP_DIGITS)
			return length;
	}
	return 0;
}

/* The last point or comma, unless that mark comes twice. */
static char decimal_mark(const char *text)
{
	const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
	const char *last = !point || (comma && comma > point) ? comma : point;

	return last && strchr(text, *last) == last ? *last : '\0';
}

/* Nearly every field of a log is such a number, and a log can have tens of millions. */
static bool read_plain_integer(const char *text, double *number)
{
	uint64_t value = 0;
	size_t length = 0;

	for (; length < MOST_EXACT_DIGITS && is_digit(text[length]); length++)
		value = value * 10 + (uint64_t)(text[length] - '0');
	if (!length || text[length])
		return false;
	*number = (double)value;
	return true;
}

static bool read_any_number(const char *text, double *number)
{
	char plain[LONGEST_NUMBER], decimal = decimal_mark(text);
	size_t length = 0;
	bool in_fraction = false;
	struct error ignored;

	for (const char *at = text; *at;) {
		bool may_group = !in_fraction && !is_digit(*at) && at > text && is_digit(at[-1]);
		size_t mark = may_group ? group_mark_length(at, decimal) : 0;

		if (length + 1 == sizeof plain)
			return false;
		in_fraction |= *at == decimal;
		if (!mark)
			plain[length++] = *at == decimal ? '.' : *at;
		at += MAX(mark, 1);
	}
	plain[length] = '\0';
	return parse_number(plain, number, &ignored) == 0;
}

bool field_number(const char *text, double *number)
{
	return read_plain_integer(text, number) || read_any_number(text, number);
}
