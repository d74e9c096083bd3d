#include "base/lines.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "base/units.h"

enum encoding { UTF8, UTF16_LITTLE, UTF16_BIG };
enum { END = -1, FAILED = -2 };

struct lines {
	gzFile file; /* NULL when reading memory */
	const unsigned char *next, *end;
	uint64_t read_bytes, limit_bytes;
	enum encoding encoding;
	size_t number;
	bool unterminated, after_carriage_return;
	char name[256];
	unsigned char buffer[64 * KIB];
	char line[LINES_LONGEST + 4];
};

static int too_large(const struct lines *lines, struct error *err)
{
	return error_set(err, ERROR_USAGE, "%s is larger than the limit of %s", lines->name,
	                 size_text((double)lines->limit_bytes).s);
}

static int refill(struct lines *lines, struct error *err)
{
	int code = Z_OK;

	if (!lines->file)
		return 0;
	int n = gzread(lines->file, lines->buffer, sizeof lines->buffer);
	if (n <= 0)
		gzerror(lines->file, &code);
	if (code == Z_ERRNO)
		return error_errno(err, ERROR_USAGE, "cannot read %s", lines->name);
	if (code == Z_MEM_ERROR)
		return error_no_memory(err);
	if (n < 0 || code != Z_OK)
		return error_set(err, ERROR_USAGE, "%s is a damaged or cut-off gzip file", lines->name);
	lines->next = lines->buffer;
	lines->end = lines->buffer + n;
	lines->read_bytes += (uint64_t)n;
	return lines->read_bytes > lines->limit_bytes ? too_large(lines, err) : 0;
}

static int next_byte(struct lines *lines, struct error *err)
{
	if (lines->next == lines->end && refill(lines, err))
		return FAILED;
	return lines->next == lines->end ? END : *lines->next++;
}

static int next_unit(struct lines *lines, struct error *err)
{
	int first = next_byte(lines, err);

	if (lines->encoding == UTF8 || first < 0)
		return first;
	int second = next_byte(lines, err);
	if (second < 0)
		return second;
	return lines->encoding == UTF16_LITTLE ? first | second << 8 : first << 8 | second;
}

static void detect_encoding(struct lines *lines)
{
	const unsigned char *start = lines->next;
	ptrdiff_t length = lines->end - start;

	if (length >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0) {
		lines->next += 3;
	} else if (length >= 2 && start[0] >= 0xfe && start[0] + start[1] == 0xff + 0xfe) {
		lines->encoding = start[0] == 0xff ? UTF16_LITTLE : UTF16_BIG;
		lines->next += 2;
	} else if (length >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
	           !start[1] == !start[3]) {
		lines->encoding = start[0] ? UTF16_LITTLE : UTF16_BIG;
	}
}

static int open_file(struct lines *lines, const char *path, struct error *err)
{
	struct stat status;
	bool standard_input = text_equal(path, "-");

	text_copy(lines->name, sizeof lines->name, standard_input ? "standard input" : path);
	if (!standard_input && stat(path, &status) == 0) {
		if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
			return error_set(err, ERROR_USAGE, "%s is %s, not a text file", path,
			                 S_ISDIR(status.st_mode) ? "a folder" : "a device");
		if ((uint64_t)status.st_size > lines->limit_bytes)
			return too_large(lines, err);
	}
	int fd =
	    standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno(err, ERROR_USAGE, "cannot read %s", lines->name);
	lines->file = gzdopen(fd, "r");
	if (!lines->file) {
		close(fd);
		return error_no_memory(err);
	}
	return refill(lines, err);
}

int lines_open(const char *path, uint64_t limit_bytes, struct lines **lines, struct error *err)
{
	struct lines *opened = calloc(1, sizeof *opened);

	*lines = NULL;
	if (!opened)
		return error_no_memory(err);
	opened->limit_bytes = limit_bytes;
	if (open_file(opened, path, err)) {
		lines_close(opened);
		return -1;
	}
	detect_encoding(opened);
	*lines = opened;
	return 0;
}

int lines_open_bytes(const char *name, const void *bytes, size_t length, struct lines **lines,
                     struct error *err)
{
	*lines = calloc(1, sizeof **lines);
	if (!*lines)
		return error_no_memory(err);
	text_copy((*lines)->name, sizeof((*lines)->name), name);
	(*lines)->next = bytes;
	(*lines)->end = (*lines)->next + length;
	detect_encoding(*lines);
	return 0;
}

void lines_close(struct lines *lines)
{
	if (lines && lines->file)
		gzclose(lines->file);
	free(lines);
}

/* Characters beyond 16 bits can only be part of a comment or title here, so they become '?'. */
static size_t put_unit(char *out, int unit, enum encoding encoding)
{
	if (encoding == UTF8 || unit < 0x80 || (unit >= 0xd800 && unit <= 0xdfff)) {
		out[0] = (char)(unit > 0xff ? '?' : unit);
		return 1;
	}
	size_t length = unit < 0x800 ? 2 : 3;
	for (size_t i = length - 1; i > 0; i--, unit >>= 6)
		out[i] = (char)(0x80 | (unit & 0x3f));
	out[0] = (char)((length == 2 ? 0xc0 : 0xe0) | unit);
	return length;
}

/* A power cut can leave a file ending in zeros; zeros before more text mean it is no text. */
static int skip_zero_tail(struct lines *lines, struct error *err)
{
	int unit = 0;

	while (unit == 0)
		unit = next_unit(lines, err);
	if (unit < 0)
		return unit;
	error_set(err, ERROR_USAGE, "%s:%zu: holds binary data, not text", lines->name,
	          lines->number + 1);
	return FAILED;
}

int lines_next(struct lines *lines, char **line, struct error *err)
{
	size_t length = 0;
	int unit = next_unit(lines, err);

	if (unit == '\n' && lines->after_carriage_return)
		unit = next_unit(lines, err);
	for (; unit > 0 && unit != '\n' && unit != '\r'; unit = next_unit(lines, err)) {
		if (length >= LINES_LONGEST)
			return error_set(err, ERROR_USAGE, "%s:%zu: the line is longer than the limit of %s",
			                 lines->name, lines->number + 1, size_text(LINES_LONGEST).s);
		length += put_unit(lines->line + length, unit, lines->encoding);
	}
	if (unit == 0)
		unit = skip_zero_tail(lines, err);
	if (unit == FAILED)
		return -1;
	if (unit == END && !length)
		return 0;
	lines->after_carriage_return = unit == '\r';
	lines->unterminated = unit == END;
	lines->number++;
	lines->line[length] = '\0';
	*line = lines->line;
	return 1;
}

bool lines_unterminated(const struct lines *lines)
{
	return lines->unterminated;
}

size_t lines_number(const struct lines *lines)
{
	return lines->number;
}

const char *lines_name(const struct lines *lines)
{
	return lines->name;
}
