#include "base/ini_file.h"

#include <ini.h>
#include <string.h>

#include "base/text.h"

/*
 * inih is fed cleaned lines, because on its own it cuts a long line in two, joins an indented one
 * to the last, knows only some trailing comments and reads on after an error.
 */
struct reading {
	struct lines *lines;
	const struct ini_handlers *handlers;
	void *context;
	struct error *err;
	char *line;
	bool awaiting_key, failed;
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static char *without_comment(char *line)
{
	bool quoted = false;

	for (char *c = line; *c; c++) {
		quoted ^= *c == '"';
		if (!quoted && (*c == ';' || (*c == '#' && (c == line || is_blank(c[-1]))))) {
			*c = '\0';
			break;
		}
	}
	return text_trim(line);
}

/* Word processors and web pages leave these where a blank was meant. */
static void replace_no_break_spaces(char *line)
{
	while ((line = strstr(line, "\xc2\xa0")))
		line[0] = line[1] = ' ';
}

static int open_section(struct reading *reading, char *line)
{
	if (!text_ends_with(line, "]"))
		return error_set(reading->err, ERROR_USAGE, "a section's name must end with ']'");
	line[strlen(line) - 1] = '\0';
	return reading->handlers->section(reading->context, text_trim(line + 1), reading->err);
}

static char *fail_here(struct reading *reading)
{
	lines_blame(reading->lines, reading->err);
	reading->failed = true;
	return NULL;
}

static char *feed_line(char *buffer, int size, void *stream)
{
	struct reading *reading = stream;

	if (reading->failed)
		return NULL;
	if (reading->awaiting_key) {
		error_set(reading->err, ERROR_USAGE, "'%.60s' is neither `key = value` nor `[section]`",
		          reading->line);
		return fail_here(reading);
	}
	int got = lines_next(reading->lines, &reading->line, reading->err);
	reading->failed = got < 0;
	if (got <= 0)
		return NULL;
	replace_no_break_spaces(reading->line);
	reading->line = without_comment(reading->line);
	reading->awaiting_key = reading->line[0] && reading->line[0] != '[';
	if (reading->line[0] == '[' && open_section(reading, reading->line))
		return fail_here(reading);
	text_copy(buffer, (size_t)size, reading->awaiting_key ? reading->line : "");
	return buffer;
}

static int take_key(void *user, const char *section, const char *name, const char *cut_value)
{
	struct reading *reading = user;
	char *separator = strpbrk(reading->line, "=:");

	(void)section, (void)cut_value;
	if (!separator)
		return 1;
	char *value = text_trim(separator + 1);
	size_t length = strlen(value);
	if (length >= 2 && value[0] == '"' && value[length - 1] == '"') {
		value[length - 1] = '\0';
		value++;
	}
	reading->awaiting_key = false;
	if (reading->handlers->key(reading->context, name, value, reading->err))
		fail_here(reading);
	return 1;
}

int ini_read(struct lines *lines, const struct ini_handlers *handlers, void *context,
             struct error *err)
{
	struct reading reading = {lines, handlers, context, err};
	int rc = ini_parse_stream(feed_line, &reading, take_key, &reading);

	if (rc && !reading.failed)
		return error_no_memory(err);
	return reading.failed ? -1 : 0;
}
