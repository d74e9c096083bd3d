"""`sgsmr zones` on simulated drives."""

import pytest
from pytest import approx
from support.program import GIB, MIB

RATES = ("outer_rate", "inner_rate", "mean_rate", "full_read_seconds")


def value(result, name):
    return result["findings"][name]["value"]


def disqualified(result):
    return {name for name in RATES if "disqualified" in result["findings"][name]}


def test_the_raptors_give_their_published_rates(sgsmr):
    new, old = (sgsmr.json("zones", f"sim:{model}") for model in ("WD6000HLHX", "WD3000GLFS"))
    assert value(new, "outer_rate") > 140e6 and value(new, "inner_rate") > 90e6
    assert value(old, "outer_rate") == approx(110e6, rel=0.03)
    assert value(new, "full_read_seconds") / value(old, "full_read_seconds") == approx(1.62, abs=0.05)
    assert value(new, "zone_shape") == "sloped" and not new["dips"] and not disqualified(new)


@pytest.mark.parametrize("outer, inner, capacity", [(283, 131, "30TB"), (61, 44, "80GB"), (200, 100, "1G")])
def test_rates_follow_the_mechanism(sgsmr, outer, inner, capacity):
    result = sgsmr.json("zones", f"sim:cmr,outer={outer}MB,inner={inner}MB,capacity={capacity}")
    assert value(result, "outer_rate") == approx(outer * 1e6, rel=0.03)
    assert value(result, "inner_rate") == approx(inner * 1e6, rel=0.03)
    assert result["zones"][0]["rate"] == value(result, "outer_rate")
    assert result["zones"][-1]["rate"] == value(result, "inner_rate")


@pytest.mark.parametrize("keys", ["speed=0.001", "slow=0-4000000000", "link=1MB"])
def test_it_takes_three_minutes_at_most(sgsmr, keys):
    assert sgsmr.json("zones", f"sim:ST8000AS0002,{keys}")["drive_seconds"] <= 180


def test_a_saved_run_gives_the_same_result(sgsmr):
    live = sgsmr.json("zones", "sim:WD3000GLFS,slow=200000000-220000000", "--out", "run")
    saved = sgsmr.json("analyze", "run")
    for key in ("findings", "zones", "dips", "summary"):
        assert saved[key] == live[key]
    text = sgsmr.run("analyze", "run").stdout
    assert "Bandwidth across the surface" in text and "Measured again" in text


def test_fio_style_samples_lie_a_stride_apart(sgsmr):
    result = sgsmr.json("zones", "sim:cmr,capacity=20G", "--zone-size", "16M", "--zone-skip", "1G",
                        "--block", "64K", "--depth", 2)
    assert [row["offset"] for row in result["zone_samples"]] == list(range(0, 20 * GIB, GIB + 16 * MIB))
    assert result["bytes_read"] == approx(20 * 16 * MIB, rel=0.001)


def test_a_block_above_the_paths_limit_is_split(sgsmr):
    result = sgsmr.json("zones", "sim:WD6000HLHX,transfer=256K", "--block", "8M")
    assert result["observations"]["command_bytes"] == MIB // 4
    assert value(result, "outer_rate") == approx(152e6, rel=0.03)


def test_a_long_run_stores_rates_in_place_of_commands(sgsmr):
    live = sgsmr.json("zones", "sim:cmr,capacity=100G", "--zone-size", "28M", "--zone-skip", "5G",
                      "--block", 512, "--out", "run")
    assert (sgsmr.folder / "run/trace.csv").stat().st_size < 1000
    assert len(live["zone_samples"]) == 20
    assert sgsmr.json("analyze", "run")["findings"] == live["findings"]


@pytest.mark.parametrize("first, last", [(0, 50_000_000), (400_000_000, 520_000_000), (1_100_000_000, 1_172_123_567)])
def test_a_slow_region_is_a_dip_and_leaves_the_ends_alone(sgsmr, first, last):
    result = sgsmr.json("zones", f"sim:WD6000HLHX,slow={first}-{last}")
    (dip,) = result["dips"]
    assert first * 512 <= dip["offset"] < dip["last_offset"] <= last * 512 and dip["confirmed"]
    assert value(result, "outer_rate") == approx(152e6, rel=0.03)
    assert value(result, "inner_rate") == approx(96e6, rel=0.03)


@pytest.mark.parametrize("keys", ["stall=900:3s", "scan=2s,jitter=1ms"])
def test_a_passing_stall_is_measured_again_and_no_dip(sgsmr, keys):
    result = sgsmr.json("zones", f"sim:WD6000HLHX,{keys}")
    assert result["dips"] == [] and result["findings"]["dips"]["state"] == "absent"


def test_a_reset_costs_one_sample(sgsmr):
    result = sgsmr.json("zones", "sim:WD6000HLHX,reset=500")
    assert len(result["zone_samples"]) == 159 and not result["dips"]
    assert any("left out for a reset" in note for note in result["notes"])


def test_a_second_actuator_is_a_range_and_no_defect(sgsmr):
    result = sgsmr.json("zones", "sim:cmr,actuators=2")
    assert len(result["ranges"]) == 2 and not result["dips"]
    assert result["ranges"][1]["offset"] == approx(9e12, rel=0.02)
    for row in result["ranges"]:
        assert (row["outer_rate"], row["inner_rate"]) == approx((270e6, 125e6), rel=0.03)
    assert "Ranges" in sgsmr.run("analyze", result["run"]).stdout


@pytest.mark.parametrize("link, spared", [("38MB", set()), ("150MB", {"inner_rate"})])
def test_a_slow_link_is_named_and_kept_out_of_profiles(sgsmr, link, spared):
    result = sgsmr.json("zones", f"sim:cmr,link={link}")
    assert result["link_limited"] and "link" in result["summary"]
    assert disqualified(result) == set(RATES) - spared


@pytest.mark.parametrize("keys", ["", ",link=38MB"])
def test_never_written_space_is_not_the_platter(sgsmr, keys):
    result = sgsmr.json("zones", f"sim:smr-trim{keys}")
    assert all("not the platter's" in result["findings"][name]["disqualified"] for name in RATES)


def test_flash_is_flat_and_its_own(sgsmr):
    result = sgsmr.json("zones", "sim:ssd,capacity=10G")
    assert value(result, "zone_shape") == "flat" and not disqualified(result)


def test_writes_get_past_a_shingled_drives_cache(sgsmr):
    result = sgsmr.json("zones", "sim:ST8000AS0002", "--write")
    assert value(result, "outer_rate") == approx(190e6, rel=0.05)
    assert value(result, "inner_rate") == approx(95e6, rel=0.05)
    assert result["bytes_written"] > 0 and disqualified(result) == set(RATES)


def test_a_drive_that_skips_repeated_blocks_writes_no_faster(sgsmr):
    plain, skipping = (sgsmr.json("zones", f"sim:cmr,capacity=4G{keys}", "--write") for keys in ("", ",dedupe"))
    assert skipping["findings"] == plain["findings"]


def test_a_part_of_the_drive_is_not_its_curve(sgsmr):
    result = sgsmr.json("zones", "sim:cmr", "--offset", "1T", "--span", "1G")
    assert result["findings"]["zone_shape"]["state"] == "inconclusive"
    assert disqualified(result) == set(RATES) and not result["link_limited"]


def test_one_sample_is_inconclusive(sgsmr):
    result = sgsmr.json("zones", "sim:cmr", "--span", "1M", code=3)
    assert result["findings"]["outer_rate"]["state"] == "inconclusive"


@pytest.mark.parametrize("flags, words", [
    (["--zone-skip", "1G"], "needs --zone-size"),
    (["--zone-size", "1M"], "raise --zone-skip"),
    (["--zone-size", "1G", "--zone-skip", "1000"], "multiple"),
    (["--block", "1000"], "--block"),
    (["--zone-size", "100T"], "--zone-size"),
])
def test_bad_flags_are_named(sgsmr, flags, words):
    assert words in sgsmr.run("zones", "sim:cmr", *flags, code=2).stderr
