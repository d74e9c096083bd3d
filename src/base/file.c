#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"

int path_join(char out[PATH_MAX], const char *folder, const char *name, struct error *err)
{
	if (strlen(folder) + strlen(name) + 2 > PATH_MAX)
		return error_set(err, ERROR_USAGE, "the path '%.60s...' is too long", folder);
	text_format(out, PATH_MAX, "%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
	return 0;
}

bool path_exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

bool path_is_out_of_reach(const char *path)
{
	struct stat status;

	return stat(path, &status) && (errno != ENOENT || path_exists(path));
}

bool path_is_folder(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_holds(const char *folder, const char *name)
{
	char path[PATH_MAX];
	struct error ignored;

	return !path_join(path, folder, name, &ignored) && path_exists(path);
}

static int read_all(int fd, const char *path, char *bytes, size_t *length, struct error *err)
{
	size_t used = 0;

	while (used < *length) {
		ssize_t n = read(fd, bytes + used, *length - used);
		if (n < 0 && errno != EINTR)
			return error_errno(err, ERROR_USAGE, "cannot read %s", path);
		if (n == 0)
			break;
		used += (size_t)MAX(n, 0);
	}
	bytes[used] = '\0';
	*length = used;
	return 0;
}

int file_read(const char *path, size_t limit, char **bytes, size_t *length, struct error *err)
{
	struct stat status;

	*bytes = NULL;
	if (stat(path, &status))
		return error_errno(err, ERROR_USAGE, "cannot read %s", path);
	if (!S_ISREG(status.st_mode))
		return error_set(err, ERROR_USAGE, "%s is not a regular file", path);
	if ((uint64_t)status.st_size > limit)
		return error_set(err, ERROR_USAGE, "%s is larger than the limit of %s", path,
		                 size_text((double)limit).s);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return error_errno(err, ERROR_USAGE, "cannot read %s", path);
	*length = (size_t)status.st_size;
	char *content = malloc(*length + 1);
	int rc = content ? read_all(fd, path, content, length, err) : error_no_memory(err);
	close(fd);
	if (rc)
		free(content);
	else
		*bytes = content;
	return rc;
}

/* Another user's link in a path could steer a file that root writes to anywhere. */
static int refuse_planted_links(const char *path, struct error *err)
{
	char prefix[PATH_MAX];
	size_t length = strlen(path);

	if (!length || length >= sizeof prefix)
		return error_set(err, ERROR_USAGE, "an output path is empty or too long");
	for (size_t end = 1; end <= length; end++) {
		struct stat status;
		if (path[end] && path[end] != '/')
			continue;
		text_copy(prefix, end + 1, path);
		if (lstat(prefix, &status))
			return 0;
		if (S_ISLNK(status.st_mode) && status.st_uid != 0 && status.st_uid != geteuid())
			return error_set(err, ERROR_USAGE,
			                 "%s is another user's symbolic link; not writing through it", prefix);
	}
	return 0;
}

/* A device node as output would be a write to a disk that no safety rule saw. */
static int refuse_irregular(const char *path, struct error *err)
{
	struct stat status;

	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_set(err, ERROR_USAGE, "%s is %s; not writing to it", path,
		                 S_ISLNK(status.st_mode) ? "a symbolic link" : "not a regular file");
	return refuse_planted_links(path, err);
}

int file_open_for_writing(const char *path, int flags, struct error *err)
{
	if (refuse_irregular(path, err))
		return -1;
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | flags, 0666);
	return fd >= 0 ? fd : error_errno(err, ERROR_SYSTEM, "cannot write %s", path);
}

int file_write_all(int fd, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t n = write(fd, (const char *)bytes + done, length - done);
		if (n < 0 && errno != EINTR)
			return -1;
		done += (size_t)MAX(n, 0);
	}
	return 0;
}

int file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
	char temporary[PATH_MAX + 32];

	if (refuse_irregular(path, err))
		return -1;
	text_format(temporary, sizeof temporary, "%s.%d.new", path, (int)syscall(SYS_gettid));
	unlink(temporary); /* a killed process with this number may have left it */
	int fd = open(temporary, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0666);
	if (fd < 0)
		return error_errno(err, ERROR_SYSTEM, "cannot write %s", path);
	int rc = 0;
	if (file_write_all(fd, bytes, length) || fdatasync(fd) || rename(temporary, path)) {
		rc = error_errno(err, ERROR_SYSTEM, "cannot write %s", path);
		unlink(temporary);
	}
	close(fd);
	return rc;
}

int folder_make(const char *path, struct error *err)
{
	char prefix[PATH_MAX];

	if (refuse_planted_links(path, err))
		return -1;
	for (size_t end = 1; path[end - 1]; end++) {
		if (path[end] && path[end] != '/')
			continue;
		text_copy(prefix, end + 1, path);
		if (mkdir(prefix, 0777) && errno != EEXIST)
			return error_errno(err, ERROR_SYSTEM, "cannot make the folder %s", prefix);
	}
	if (!path_is_folder(path))
		return error_set(err, ERROR_USAGE, "%s exists and is not a folder", path);
	return 0;
}

static int visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int folder_each(const char *path,
                int (*visit)(void *context, const char *entry_path, struct error *err),
                void *context, struct error *err)
{
	struct dirent **entries;
	int count = scandir(path, &entries, visible, versionsort), rc = 0;

	if (count < 0)
		return error_errno(err, ERROR_USAGE, "cannot list %s", path);
	for (int i = 0; i < count; i++) {
		char entry_path[PATH_MAX];
		if (!rc && (path_join(entry_path, path, entries[i]->d_name, err) ||
		            visit(context, entry_path, err)))
			rc = -1;
		free(entries[i]);
	}
	free(entries);
	return rc;
}
