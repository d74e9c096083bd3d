/* Small reads from sysfs and /proc. Each takes its path as a format. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* Where the host's views are mounted. Tests point them at a tree of their own. */
struct host_roots {
	const char *sys, *proc, *dev;
};

extern const struct host_roots host_real_roots;

/* The length read, or -1. */
ssize_t sysfs_bytes(void *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
/* The first line, trimmed and sanitised; empty when it cannot be read. */
bool sysfs_text(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
/* The number that the file starts with, or 0. */
double sysfs_number(const char *format, ...) PRINTF_LIKE(1, 2);
/* From "MAJOR:MINOR", or 0. */
dev_t device_number_parse(const char *text);
dev_t sysfs_device_number(const char *format, ...) PRINTF_LIKE(1, 2);
bool sysfs_exists(const char *format, ...) PRINTF_LIKE(1, 2);
/* The name of a folder's first entry that starts with `prefix`; empty when there is none. */
bool sysfs_entry(char *out, size_t size, const char *prefix, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* What follows the last '/'. */
const char *path_last_part(const char *path);
