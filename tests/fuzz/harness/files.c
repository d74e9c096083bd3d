#include "fuzz/harness/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define MARK "\n==> "
#define MOST_FILES 64
#define LONGEST_NAME 120

/* Not file_replace(), which waits for the disk. */
static int write_file(const char *path, struct input content)
{
	int fd = file_open_for_writing(path, O_CREAT, &failure);

	if (fd < 0)
		return -1;
	int rc =
	    file_write_all(fd, content.bytes, content.length) || ftruncate(fd, (off_t)content.length);
	close(fd);
	return rc;
}

void files_write(const char *path, struct input content)
{
	must(write_file(path, content));
}

static int remove_entry(void *context, const char *path, struct error *err)
{
	if (path_is_folder(path) && folder_each(path, remove_entry, context, err))
		return -1;
	remove(path);
	return 0;
}

void files_remove(const char *path)
{
	must(remove_entry(NULL, path, &failure));
}

/* A name that is both a file and a folder loses one of them. */
static void unpack_file(const char *folder, struct input file)
{
	const uint8_t *newline = memchr(file.bytes, '\n', MIN(file.length, LONGEST_NAME));
	char path[PATH_MAX], name[LONGEST_NAME], part[LONGEST_NAME];

	if (!newline)
		return;
	size_t name_length = (size_t)(newline - file.bytes);
	text_sanitize(name, sizeof name, file.bytes, name_length);
	text_copy(path, sizeof path, folder);
	for (char *rest = name; rest;) {
		text_file_name(part, sizeof part, strsep(&rest, "/"));
		text_append(path, sizeof path, "/%s", part);
		if (rest && folder_make(path, &failure))
			return;
	}
	write_file(path, (struct input){newline + 1, file.length - name_length - 1});
}

void files_unpack(struct input input, const char *folder)
{
	const uint8_t *end = input.bytes + input.length;
	const uint8_t *mark = memmem(input.bytes, input.length, MARK, strlen(MARK));

	files_remove(folder);
	must(folder_make(folder, &failure));
	for (unsigned count = 0; mark && count < MOST_FILES; count++) {
		const uint8_t *start = mark + strlen(MARK);
		mark = memmem(start, (size_t)(end - start), MARK, strlen(MARK));
		unpack_file(folder, (struct input){start, (size_t)((mark ? mark : end) - start)});
	}
}

void seed_add_name(const char *name)
{
	seed_print(MARK "%s\n", name);
}

void seed_add_content(const char *path)
{
	char *bytes;
	size_t length;

	must(file_read(path, FUZZ_LONGEST_INPUT, &bytes, &length, &failure));
	seed_add(bytes, length);
	free(bytes);
}

static int add_entry(void *top, const char *path, struct error *err)
{
	if (path_is_folder(path))
		return folder_each(path, add_entry, top, err);
	seed_add_name(path + strlen(top) + 1);
	seed_add_content(path);
	return 0;
}

void seed_add_folder(const char *folder)
{
	must(folder_each(folder, add_entry, (void *)folder, &failure));
}
