/* Several files in one input. Each follows a line "==> NAME"; a name may hold folders. */
#pragma once

#include "fuzz/harness/target.h"

void files_write(const char *path, struct input content);
/* A path that is not there is fine. */
void files_remove(const char *path);
/* Makes `folder` anew with the files of the input, and nothing outside it. */
void files_unpack(struct input input, const char *folder);

/* Add to the seed: the line that starts a file; a file's content; all that is in a folder. */
void seed_add_name(const char *name);
void seed_add_content(const char *path);
void seed_add_folder(const char *folder);
