"""Holds our identity facts against smartctl's."""

ALWAYS_SHARED = (
    "model_name", "serial_number", "wwn", "firmware_version", "user_capacity", "logical_block_size",
    "physical_block_size", "rotation_rate", "form_factor", "trim", "ata_version", "sata_version",
    "interface_speed", "ata_sct_capabilities", "scsi_vendor", "scsi_product", "scsi_model_name",
    "scsi_revision", "scsi_version", "logical_unit_id",
)


def leaves(value, path=()):
    if not isinstance(value, dict):
        return {path: value}
    return {k: v for key, member in value.items() for k, v in leaves(member, (*path, key)).items()}


def assert_same_identity(ours, theirs):
    """Every key that both have agrees, and we lack none of the basic ones."""
    ours, theirs = leaves(ours), leaves(theirs)
    wanted = {path for path in theirs if path in ours or path[0] in ALWAYS_SHARED}
    assert len(wanted) >= 5
    assert {path: ours.get(path) for path in wanted} == {path: theirs[path] for path in wanted}
