/* Builds SCSI command descriptor blocks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cdb {
	uint8_t bytes[16];
	uint8_t length;
};

struct cdb cdb_test_unit_ready(void);
struct cdb cdb_request_sense(uint8_t allocation);
struct cdb cdb_inquiry(uint16_t allocation);
struct cdb cdb_inquiry_vpd(uint8_t page, uint16_t allocation);
struct cdb cdb_read_capacity10(void);
struct cdb cdb_read_capacity16(void); /* 32 bytes */
struct cdb cdb_mode_sense10(uint8_t page, uint16_t allocation);
struct cdb cdb_mode_select10(uint16_t list_length);
struct cdb cdb_log_sense(uint8_t page, uint16_t allocation);
struct cdb cdb_read_defect_data12(uint32_t allocation); /* the grown list */
struct cdb cdb_send_diagnostic(uint8_t self_test_code);
struct cdb cdb_report_zones(uint64_t lba, uint8_t filter, uint32_t allocation);
struct cdb cdb_read16(uint64_t lba, uint32_t blocks);
struct cdb cdb_write16(uint64_t lba, uint32_t blocks, bool fua);
struct cdb cdb_synchronize_cache10(void);
struct cdb cdb_synchronize_cache16(void);
