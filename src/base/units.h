/* Sizes, durations and numbers, to and from text. Independent of the locale. */
#pragma once

#include "base/error.h"

/* Failures are ERROR_USAGE and quote the text. Blanks may surround the number and the unit. */

/* "4096", "32M", "1.5 GiB" (powers of 1024), "8TB" (powers of 1000). Below 2^63. */
MUST_CHECK int parse_size(const char *text, uint64_t *bytes, struct error *err);
/* A size, with or without "/s". */
MUST_CHECK int parse_rate(const char *text, double *bytes_per_second, struct error *err);
/* "90", "250ms", "90s", "1.5m", "2h", "3d". */
MUST_CHECK int parse_duration(const char *text, double *seconds, struct error *err);
/* Decimal digits. */
MUST_CHECK int parse_count(const char *text, uint64_t *count, struct error *err);
/* A finite decimal number with optional sign and exponent. */
MUST_CHECK int parse_number(const char *text, double *number, struct error *err);

/* Returned by value, so `size_text(n).s` can stand in an argument list (and no longer). */
struct short_text {
	char s[40];
};

struct short_text size_text(double bytes);            /* "32.0 GiB" */
struct short_text capacity_text(double bytes);        /* "8.00 TB", as drives are sold */
struct short_text rate_text(double bytes_per_second); /* "92.1 MB/s" */
struct short_text duration_text(double seconds);      /* "7.70 ms", "2 h 10 min" */
struct short_text count_text(uint64_t count);         /* "182,268" */
struct short_text number_text(double number);         /* three significant digits or more */
