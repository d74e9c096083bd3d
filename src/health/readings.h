/* Fetching health pages as raw bytes. Health is decoded from these, and a capture saves them. */
#pragma once

#include "drive/drive.h"
#include "proto/health/attributes.h"
#include "proto/health/farm.h"
#include "proto/health/self_test_log.h"
#include "transport/replies.h"

/* Set `drive` and zero the rest. Nothing here fails: a page that did not come is not in the set. */
struct readings {
	struct drive *drive;
	struct replies replies;
	bool blocked; /* the first page showed that this path gives none */
	bool has_general_logs, takes_sct_queries;
	bool sct_withheld; /* the path is not safe for SCT queries */
	bool lost;         /* the drive stopped answering, so nothing more is sent */
	struct error loss;
	enum drive_state state;
	bool out_of_memory;
};

/* What is decoded lies within this much of a page, but for the background scan's entries. */
enum { LOG_PAGE_BYTES = 4096 };
enum { MODE_PAGE_CONTROL = 0x0a, MODE_PAGE_EXCEPTIONS = 0x1c };

void readings_cleanup(struct readings *readings);
/* Fails if the drive was lost or memory ran out. */
MUST_CHECK int readings_check(const struct readings *readings, struct error *err);
/* For a caller whose next command will show that the drive was lost. */
MUST_CHECK int readings_check_memory(const struct readings *readings, struct error *err);
void readings_keep(struct readings *readings, const char *name, const void *bytes, size_t length);
/* The page if at least `length` bytes of it came, else NULL. */
const struct saved_reply *readings_get(const struct readings *readings, const char *name,
                                       size_t length);
const struct saved_reply *readings_get_log(const struct readings *readings, enum ata_log address);

/* False when the command was refused or not answered. */
bool readings_send_ata(struct readings *readings, struct ata_request request, void *data,
                       struct ata_registers *registers);
/* Keeps the reply to a SCSI command that reads up to `length` bytes. */
void readings_fetch(struct readings *readings, const char *name, struct cdb cdb, uint32_t length);
void readings_fetch_log_page(struct readings *readings, uint8_t code);
/* As much of the page as there is, up to `length` bytes. */
void readings_fetch_log_subpage(struct readings *readings, uint8_t code, uint8_t subpage,
                                uint16_t length);
void readings_fetch_mode_page(struct readings *readings, uint8_t code);

/* Why a page is not among the readings; `extended` if it takes a 48-bit command. */
const char *readings_absence(const struct readings *readings, bool extended);
/* The codes of the SCSI log pages that the drive has. */
struct log_bytes readings_log_list(const struct readings *readings);
bool readings_list_log_page(const struct readings *readings, uint8_t code);
bool readings_list_log_subpage(const struct readings *readings, uint8_t code, uint8_t subpage);
/* The self-test log that the readings hold, in its best form. */
bool readings_self_test_log(const struct readings *readings, struct self_test_log *log);

/* One of the readings, with what its row of the table of pages says of it. */
struct fetched_page {
	const char *what, *key;
	bool extended; /* a general purpose log */
	const uint8_t *bytes;
	size_t length;
	struct log_bytes body; /* of a SCSI log page */
	const struct attribute_dialect *dialect;
	/* These two only while it is decoded. */
	const struct identity *identity;
	const struct readings *readings;
};

/* Bits of the SCT capabilities in IDENTIFY. */
enum { SCT_OFFERED = 0x01, SCT_OFFERS_LIMITS = 0x08, SCT_OFFERS_HISTORY = 0x20 };
