/* ATA commands to an open drive, in whichever pass-through form its path takes. */
#pragma once

#include "drive/drive.h"
#include "proto/sat.h"

enum ata_result {
	ATA_DONE,
	ATA_ABORTED, /* the drive lacks the feature, or sent too little */
	ATA_BLOCKED, /* the path does not carry this command */
	ATA_FAILED,  /* timeout, reset, drive gone, or refused by the gate */
};

/* `data` holds request->count pages. `registers` may be NULL. Fills `err` unless ATA_DONE. */
MUST_CHECK enum ata_result drive_ata(struct drive *drive, const struct ata_request *request,
                                     void *data, struct ata_registers *registers,
                                     struct error *err);
