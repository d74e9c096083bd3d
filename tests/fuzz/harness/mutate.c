#include "fuzz/harness/mutate.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

struct buffer {
	uint8_t *bytes;
	size_t length, room;
	struct rng *rng;
};

/* Blanks part these. */
static const char edge_numbers[] =
    "0 0 1 2 3 -1 0.5 1e-9 1e-300 255 512 4096 65536 1000000 2147483648 4294967295 4294967296 "
    "1000000000000 9007199254740993 4611686018427387904 9223372036854775807 "
    "-9223372036854775808 18446744073709551615 1e19 1e308 -1e308 nan";
static const char odd_values[] =
    "null true false [] {} [[]] [{}] [null,1] \"\" \"x\" 0 -1 1e300 9223372036854775807 "
    "\"<script>\" \"\\u001b[2J\" \"%s%n\" \"a.b\" \"\xe6\x97\xa5\xe6\x9c\xac\" \x1b[2J \xff";

static size_t below(struct buffer *buffer, size_t bound)
{
	return rng_below(buffer->rng, bound);
}

static void splice(struct buffer *buffer, size_t at, size_t n_old, const void *with, size_t n_new)
{
	if (buffer->length - n_old + n_new > buffer->room)
		return;
	memmove(buffer->bytes + at + n_new, buffer->bytes + at + n_old, buffer->length - at - n_old);
	memmove(buffer->bytes + at, with, n_new);
	buffer->length += n_new - n_old;
}

static void splice_word(struct buffer *buffer, size_t at, size_t end, const char *words)
{
	size_t n_words = 1;

	for (const char *c = words; *c; c++)
		n_words += *c == ' ';
	for (size_t skip = below(buffer, n_words); skip; skip--)
		words += strcspn(words, " ") + 1;
	splice(buffer, at, end - at, words, strcspn(words, " "));
}

/* The first place from `at` on whose byte is, or is not, one of `set`; else the length. */
static size_t find(const struct buffer *buffer, size_t at, const char *set, bool wanted)
{
	while (at < buffer->length && (buffer->bytes[at] && strchr(set, buffer->bytes[at])) != wanted)
		at++;
	return at;
}

static void replace_number(struct buffer *buffer, size_t at)
{
	at = find(buffer, at, "0123456789", true);
	size_t end = find(buffer, at, "0123456789.", false);

	while (at && isdigit(buffer->bytes[at - 1]))
		at--;
	splice_word(buffer, at, end, edge_numbers);
}

static void replace_value(struct buffer *buffer, size_t at)
{
	at = find(buffer, find(buffer, at, ":=", true), ":= ", false);
	splice_word(buffer, at, find(buffer, at, ",\n", true), odd_values);
}

static size_t next_line(const struct buffer *buffer, size_t at)
{
	return MIN(find(buffer, at, "\n", true) + 1, buffer->length);
}

static void drop_lines(struct buffer *buffer, size_t at)
{
	size_t end = at = next_line(buffer, at);

	for (size_t count = below(buffer, 2) ? 1 : below(buffer, 100); count; count--)
		end = next_line(buffer, end);
	splice(buffer, at, end - at, "", 0);
}

static void repeat_line(struct buffer *buffer, size_t at)
{
	at = next_line(buffer, at);
	size_t end = next_line(buffer, at);

	for (size_t count = 1 + below(buffer, 40); count; count--)
		splice(buffer, end, 0, buffer->bytes + at, end - at);
}

/* One column in a run of rows gets one value, as from a stuck clock or counter. */
static void level_column(struct buffer *buffer, size_t at)
{
	size_t column = below(buffer, 8), n_rows = (size_t)1 << below(buffer, 9);
	struct rng same = *buffer->rng;

	while (n_rows-- && (at = next_line(buffer, at)) < buffer->length) {
		for (size_t i = 0; i < column; i++)
			at = find(buffer, find(buffer, at, ",; \n", true), ",; ", false);
		*buffer->rng = same;
		splice_word(buffer, at, find(buffer, at, ",; \n", true), edge_numbers);
	}
}

static void cut_off(struct buffer *buffer, size_t at)
{
	buffer->length = at;
}

static void set_byte(struct buffer *buffer, size_t at)
{
	buffer->bytes[at] = (uint8_t)rng_next(buffer->rng);
}

static void fill_field(struct buffer *buffer, size_t at)
{
	static const uint8_t fillings[] = {0, 0xff, 0xff, 0x7f, 0x80, 1};
	size_t width = (size_t)1 << below(buffer, 4);

	memset(buffer->bytes + at, fillings[below(buffer, COUNT_OF(fillings))],
	       MIN(width, buffer->length - at));
}

/* Pages are mostly zeros, and what is decoded lies near the rest. */
static void fill_used_field(struct buffer *buffer, size_t at)
{
	while (at + 1 < buffer->length && !buffer->bytes[at])
		at++;
	fill_field(buffer, at);
}

typedef void change_fn(struct buffer *buffer, size_t at);

size_t mutate(uint8_t *bytes, size_t length, size_t room, struct rng *rng)
{
	static change_fn *const for_text[] = {
	    replace_number, replace_number, replace_number, replace_number, replace_number,
	    replace_value,  replace_value,  drop_lines,     repeat_line,    cut_off,
	    set_byte,       level_column,   level_column,
	};
	static change_fn *const for_binary[] = {set_byte, fill_field, fill_used_field};
	struct buffer buffer = {bytes, length, room, rng};
	bool is_binary = length && memchr(bytes + 1, 0, length - 1);

	for (size_t count = 1 + below(&buffer, is_binary ? 12 : 3); count && buffer.length; count--) {
		change_fn *change = is_binary ? for_binary[below(&buffer, COUNT_OF(for_binary))]
		                              : for_text[below(&buffer, COUNT_OF(for_text))];
		/* Headers come first, and are short beside the rows. */
		size_t reach = below(&buffer, 3) ? buffer.length : MIN(buffer.length, 4 * KIB);
		change(&buffer, below(&buffer, reach));
	}
	return buffer.length;
}
