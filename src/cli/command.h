/* A command of the program: its flags, and a function that fills a result. main() prints it. */
#pragma once

#include "base/option.h"
#include "base/progress.h"
#include "probe/measure.h"
#include "record/logs/log.h"
#include "safety/claim.h"

/* Groups of flags that several commands share. Those that no group names are always there. */
enum {
	TAKES_OUT = 1 << 0,
	TAKES_SEED = 1 << 1,
	TAKES_DRY_RUN = 1 << 2,
	TAKES_CONSENT = 1 << 3, /* --destroy, --overwrite */
	TAKES_RESUME = 1 << 4,
	TAKES_LOG_HINTS = 1 << 5,
	TAKES_PROFILES = 1 << 6,
	TAKES_KEEP_DATA = 1 << 7,   /* also taken by a command whose probe can keep data */
	TAKES_WRITE_CACHE = 1 << 8, /* taken by every command with a probe */
	TAKES_MEASURING = TAKES_OUT | TAKES_SEED | TAKES_DRY_RUN | TAKES_CONSENT,
};

struct invocation {
	const struct cli_command *command;
	const char *const *operands;
	size_t n_operands;
	bool json, details, quiet, help, dry_run;
	const char *out, *resume, *profiles;
	uint64_t seed;
	enum write_cache write_cache;
	struct consent consent; /* asks at the terminal, where there is one */
	struct log_hints log_hints;
	void *settings;           /* the command's own flags */
	void *probe_settings;     /* those of its probe */
	struct observer observer; /* shows progress, and cancels after a signal */
	bool printed;             /* set by a command that wrote standard output itself */
};

struct cli_command {
	const char *name;     /* may be two words: "profile list" */
	const char *operands; /* for the usage line: "DRIVE", "RUN..." */
	size_t min_operands, max_operands;
	const char *summary;     /* one line, for the list of commands */
	const char *description; /* a paragraph, for --help */
	const char *example;
	unsigned takes;
	const char *out_help; /* what --out means here; NULL for a run folder */
	const struct option *options;
	size_t settings_size; /* they start as zeros */
	const struct probe *probe;
	/*
	 * `result` starts with "schema" and "kind", the command's name with '-' for a blank. The exit
	 * code follows from the error, else from "verdict" or "inconclusive". If this fails after
	 * setting "findings" or "verdict", the result is shown before the error.
	 */
	int (*run)(struct invocation *invocation, struct node result, struct error *err);
};

extern const struct cli_command scan_command, identify_command, health_command, capture_command,
    zones_command, iops_command, surface_command, detect_command, cachemap_command, recover_command,
    analyze_command, report_command, compare_command, profile_list_command, profile_show_command,
    profile_learn_command, profile_check_command, qualify_command, status_command, run_command,
    locate_command;

/* The `run` of a command that has a probe and one drive. */
MUST_CHECK int cli_measure(struct invocation *invocation, struct node result, struct error *err);
/* The same on a drive of the caller's choice. */
MUST_CHECK int cli_measure_drive(struct invocation *invocation, const char *name,
                                 struct node result, struct error *err);
/* Appends what all operands name to the array `results`. For `judged`, see struct gathering. */
MUST_CHECK int cli_gather(const struct invocation *invocation, struct node results,
                          struct node judged, struct error *err);
/* A line on standard error, unless --quiet was given. */
void cli_say(const struct invocation *invocation, const char *format, ...) PRINTF_LIKE(2, 3);
/* An `on_left_out` for results_gather(). */
void cli_say_left_out(const void *invocation, const char *name, const char *why);
/* SIGINT, SIGTERM or SIGHUP, once one has come; else 0. */
int cli_stop_signal(void);
