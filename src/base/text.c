#include "base/text.h"

#include <stdio.h>
#include <string.h>

void text_copy(char *out, size_t size, const char *text)
{
	size_t length = strnlen(text, size - 1);

	memmove(out, text, length);
	out[length] = '\0';
}

void text_vformat(char *out, size_t size, const char *format, va_list arguments)
{
	if (vsnprintf(out, size, format, arguments) < 0)
		out[0] = '\0';
}

void text_format(char *out, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_vformat(out, size, format, arguments);
	va_end(arguments);
}

void text_append(char *out, size_t size, const char *format, ...)
{
	size_t used = strlen(out);
	va_list arguments;

	va_start(arguments, format);
	text_vformat(out + used, size - used, format, arguments);
	va_end(arguments);
}

/* The length of the printable character at `bytes`, or 0. */
static size_t printable_length(const unsigned char *bytes, size_t available)
{
	static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};

	if (bytes[0] < 0x80)
		return bytes[0] >= 0x20 && bytes[0] != 0x7f;
	size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || length > available)
		return 0;
	uint32_t code = bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	bool steers_layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	bool no_character = code > 0x10ffff || code == 0xfffe || code == 0xffff;
	return code < smallest[length] || surrogate || steers_layout || no_character ? 0 : length;
}

void text_sanitize(char *out, size_t size, const void *bytes, size_t length)
{
	const unsigned char *in = bytes;
	size_t at = 0;

	while (at < length) {
		size_t n = printable_length(in + at, length - at);
		if (at + MAX(n, 1) >= size)
			break;
		if (n)
			memmove(out + at, in + at, n);
		else
			out[at] = '?';
		at += MAX(n, 1);
	}
	out[at] = '\0';
}

static char folded(char c)
{
	if (c == '_' || c == ' ')
		return '-';
	return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

void text_file_name(char *out, size_t size, const char *text)
{
	text_copy(out, size, text[0] ? text : "_");
	for (char *c = out; *c; c++) {
		bool plain = (folded(*c) >= 'a' && folded(*c) <= 'z') || (*c >= '0' && *c <= '9');
		if (!plain && (c == out || (*c != '.' && *c != '-')))
			*c = '_';
	}
}

char *text_trim(char *text)
{
	static const char blanks[] = " \t\r\n\v\f";

	text += strspn(text, blanks);
	size_t length = strlen(text);
	while (length && strchr(blanks, text[length - 1]))
		text[--length] = '\0';
	return text;
}

bool text_equal(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0;
}

bool text_alike(const char *a, const char *b)
{
	if (!a || !b)
		return false;
	while (*a && folded(*a) == folded(*b))
		a++, b++;
	return !*a && !*b;
}

bool text_is_among(const char *text, const char *const *words)
{
	while (*words && !text_alike(*words, text))
		words++;
	return *words != NULL;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), n = strlen(suffix);

	return length >= n && strcmp(text + length - n, suffix) == 0;
}

enum { LONGEST_SUGGESTED = 40 };

static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
	size_t row[LONGEST_SUGGESTED + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= b_length; j++) {
			size_t replaced = diagonal + (folded(*a) != folded(b[j - 1]));
			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(candidate);

	if (length > LONGEST_SUGGESTED || strlen(suggestion->typed) > LONGEST_SUGGESTED)
		return;
	size_t distance = edit_distance(suggestion->typed, candidate, length);
	if (distance <= 2 + length / 10 && distance < length &&
	    (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}

void name_list_add(struct name_list *list, const char *name)
{
	list->text[list->named_length] = '\0';
	if (++list->count > list->most) {
		text_append(list->text, sizeof list->text, " and %zu more", list->count - list->most);
		return;
	}
	text_append(list->text, sizeof list->text, "%s%.60s", list->count > 1 ? ", " : "", name);
	list->named_length = strlen(list->text);
}
