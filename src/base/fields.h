/* Splits a line of a table as people and spreadsheets save it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define FIELDS_MOST 64

struct fields {
	size_t count; /* without empty fields at the end; 0 for a row that is blank throughout */
	char *text[FIELDS_MOST];
};

/*
 * The separator that a line uses outside quotes: '\t', ';', '|', ',' or ' ' for runs of blanks.
 * Commas within blank-separated numbers ("0,5 180,3") are decimal commas.
 */
char fields_separator(const char *line);
/* Splits in place, trims and unquotes. Fields past FIELDS_MOST are left out. */
void fields_split(char *line, char separator, struct fields *fields);
/*
 * Reads a finite number with a decimal point or comma. Thousands may be grouped where that is
 * unambiguous: "1,234.5", "1.234,5", "1,234,567", "1 234". A lone comma is a decimal comma.
 */
bool field_number(const char *text, double *number);
