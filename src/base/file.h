/* Reading and writing files. Nothing here writes through a planted symbolic link. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

MUST_CHECK int path_join(char out[PATH_MAX], const char *folder, const char *name,
                         struct error *err);
bool path_exists(const char *path);
bool path_is_folder(const char *path);
/* Not even its kind can be learnt, as of a broken link, or in a folder that cannot be entered. */
bool path_is_out_of_reach(const char *path);
bool folder_holds(const char *folder, const char *name);

/* Reads a regular file of up to `limit` bytes and adds a NUL. The caller frees `*bytes`. */
MUST_CHECK int file_read(const char *path, size_t limit, char **bytes, size_t *length,
                         struct error *err);
/* Replaces or creates a regular file, durably: a crash leaves the old content or the new. */
MUST_CHECK int file_replace(const char *path, const void *bytes, size_t length, struct error *err);
/* Opens a regular file for writing with further open(2) `flags`. Returns the descriptor or -1. */
MUST_CHECK int file_open_for_writing(const char *path, int flags, struct error *err);
/* Writes everything, or fails with errno set. */
MUST_CHECK int file_write_all(int fd, const void *bytes, size_t length);

/* Makes a folder and its parents; one that exists is fine. */
MUST_CHECK int folder_make(const char *path, struct error *err);
/* Calls `visit` for each entry not starting with '.', in name order, until one fails. */
MUST_CHECK int folder_each(const char *path,
                           int (*visit)(void *context, const char *entry_path, struct error *err),
                           void *context, struct error *err);
