---
all:
  vars:
    sgsmr_plan: standard
    sgsmr_policy_flags: [--reject-smr, --max-hours, "100"]
  hosts:
    shelf1:
      sgsmr_drives: [/dev/sdb, /dev/sdc, /dev/sdd]
    shelf2:
      sgsmr_drives: [/dev/sdb, /dev/sdc]
