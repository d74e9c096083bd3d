#include "base/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/text.h"
#include "base/units.h"

enum { END = -1, FAILED = -2 };
enum { LONGEST_COMMON_LINE = 1024 };

struct lines {
	gzFile file;     /* NULL when reading memory */
	const char *raw; /* read, and not yet decoded */
	size_t n_raw;
	const char *next, *end; /* UTF-8 */
	uint64_t read_bytes, limit_bytes;
	iconv_t decoder; /* NULL for UTF-8 */
	size_t number;
	bool unterminated, after_carriage_return, splits;
	char name[256];
	char buffer[64 * KIB], decoded[16 * KIB];
	char line[LINES_LONGEST + 1 + 8];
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
	if (n < (int)sizeof lines->buffer)
		gzerror(lines->file, &code);
	if (code == Z_ERRNO)
		return error_errno(err, ERROR_USAGE, "cannot read %s", lines->name);
	if (code == Z_MEM_ERROR)
		return error_no_memory(err);
	if (n < 0 || code != Z_OK)
		return error_set(err, ERROR_USAGE, "%s is a damaged or cut-off gzip file", lines->name);
	lines->raw = lines->buffer;
	lines->n_raw = (size_t)n;
	lines->read_bytes += (uint64_t)n;
	return lines->read_bytes > lines->limit_bytes ? too_large(lines, err) : 0;
}

/* Characters beyond 16 bits can only be part of a comment or title here, so they become "??". */
static void decode(struct lines *lines)
{
	char *out = lines->decoded;
	size_t room = sizeof lines->decoded - 1;

	if (iconv(lines->decoder, (char **)&lines->raw, &lines->n_raw, &out, &room) == (size_t)-1 &&
	    errno != E2BIG) {
		size_t skipped = MIN(lines->n_raw, 2); /* a surrogate, or the last byte of a cut-off file */
		if (skipped == 2)
			*out++ = '?';
		lines->raw += skipped;
		lines->n_raw -= skipped;
	}
	lines->next = lines->decoded;
	lines->end = out;
}

static int next_byte(struct lines *lines, struct error *err)
{
	while (lines->next == lines->end) {
		if (!lines->n_raw && refill(lines, err))
			return FAILED;
		if (!lines->n_raw)
			return END;
		if (lines->decoder) {
			decode(lines);
		} else {
			lines->next = lines->raw;
			lines->end = lines->raw + lines->n_raw;
			lines->n_raw = 0;
		}
	}
	return (unsigned char)*lines->next++;
}

static bool skip_mark(struct lines *lines, const char *mark)
{
	if (lines->n_raw < strlen(mark) || memcmp(lines->raw, mark, strlen(mark)) != 0)
		return false;
	lines->raw += strlen(mark);
	lines->n_raw -= strlen(mark);
	return true;
}

/* UCS-2 stands for UTF-16, which glibc has only in a module that a static program cannot load. */
static int choose_decoder(struct lines *lines, struct error *err)
{
	const char *start = lines->raw;
	bool unmarked = lines->n_raw >= 4 && !start[0] != !start[1] && !start[0] == !start[2] &&
	                !start[1] == !start[3];
	bool little = skip_mark(lines, "\xff\xfe") || (unmarked && start[0]);

	if (!little &&
	    (skip_mark(lines, "\xef\xbb\xbf") || !(skip_mark(lines, "\xfe\xff") || unmarked)))
		return 0;
	iconv_t decoder = iconv_open("UTF-8", little ? "UCS-2LE" : "UCS-2BE");
	if ((intptr_t)decoder == -1)
		return error_errno(err, ERROR_SYSTEM, "cannot decode the UTF-16 of %s", lines->name);
	lines->decoder = decoder;
	return 0;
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
	if (open_file(opened, path, err) || choose_decoder(opened, err)) {
		lines_close(opened);
		return -1;
	}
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
	(*lines)->raw = bytes;
	(*lines)->n_raw = length;
	if (!choose_decoder(*lines, err))
		return 0;
	lines_close(*lines);
	*lines = NULL;
	return -1;
}

void lines_close(struct lines *lines)
{
	if (lines && lines->file)
		gzclose(lines->file);
	if (lines && lines->decoder)
		iconv_close(lines->decoder);
	free(lines);
}

const void *lines_peek(const struct lines *lines, size_t *length)
{
	*length = (size_t)lines->read_bytes;
	return lines->buffer;
}

void lines_split_long(struct lines *lines, uint64_t limit_bytes)
{
	lines->limit_bytes = MIN(lines->limit_bytes, limit_bytes);
	lines->splits = true;
}

/* A power cut can leave a file ending in zeros; zeros before more text mean it is no text. */
static int skip_zero_tail(struct lines *lines, struct error *err)
{
	int byte = 0;

	while (byte == 0)
		byte = next_byte(lines, err);
	if (byte < 0)
		return byte;
	error_set(err, ERROR_USAGE, "%s:%zu: holds binary data, not text", lines->name,
	          lines->number + 1);
	return FAILED;
}

/* The common case, without going byte by byte: a line that lies whole in what was decoded. */
static bool take_whole_line(struct lines *lines)
{
	size_t left = MIN((size_t)(lines->end - lines->next), LONGEST_COMMON_LINE);
	const char *newline =
	    left && !lines->after_carriage_return ? memchr(lines->next, '\n', left) : NULL;

	if (!newline)
		return false;
	size_t length = (size_t)(newline - lines->next);
	length -= length && newline[-1] == '\r';
	if (memchr(lines->next, '\r', length) || memchr(lines->next, '\0', length))
		return false;
	*(char *)mempcpy(lines->line, lines->next, length) = '\0';
	lines->next = newline + 1;
	lines->unterminated = false;
	lines->number++;
	return true;
}

int lines_next(struct lines *lines, char **line, struct error *err)
{
	if (take_whole_line(lines)) {
		*line = lines->line;
		return 1;
	}
	size_t length = 0;
	int byte = next_byte(lines, err);

	if (byte == '\n' && lines->after_carriage_return)
		byte = next_byte(lines, err);
	for (; byte > 0 && byte != '\n' && byte != '\r'; byte = next_byte(lines, err)) {
		if (length >= LINES_LONGEST)
			return error_set(err, ERROR_USAGE, "%s:%zu: the line is longer than the limit of %s",
			                 lines->name, lines->number + 1, size_text(LINES_LONGEST).s);
		lines->line[length++] = (char)byte;
		if (lines->splits && length == LINES_LONGEST) {
			byte = END;
			break;
		}
	}
	if (byte == 0)
		byte = skip_zero_tail(lines, err);
	if (byte == FAILED)
		return -1;
	if (byte == END && !length)
		return 0;
	lines->after_carriage_return = byte == '\r';
	lines->unterminated = byte == END;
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
