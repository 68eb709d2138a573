"""What `hunch bench` reports. How fast Hunch is belongs to bench/."""

import shutil

import pytest
import tiny
from pictures import encode, noise

STAGES = ("load", "decode", "resize", "backbone", "policy_step", "first_question")


@pytest.fixture(scope="module")
def model(hunch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    hunch("convert", tiny.write_model(folder), "-o", folder / "tiny.hunch", "--precision", "fp32")
    return folder / "tiny.hunch"


@pytest.fixture
def photo(tmp_path):
    path = tmp_path / "photo.jpg"
    path.write_bytes(encode(noise(60, 40), "JPEG"))
    return path


def stages_of(report):
    return {stage for stage in STAGES if report[stage]}


def test_every_stage_has_a_cold_time_and_ordered_percentiles(hunch, model, photo):
    report = hunch.json("bench", model, photo, "--runs", 20)
    for stage in STAGES:
        times, unit = report[stage], "us" if stage == "policy_step" else "ms"
        assert 0 < times[f"median_{unit}"] <= times[f"p90_{unit}"] <= times[f"p99_{unit}"]
        assert times[f"cold_{unit}"] > 0
    assert report["runs"] == report["backbone"]["count"] == 20
    assert report["first_question"]["median_ms"] > report["backbone"]["median_ms"]
    assert report["checksum"] == hunch.json("info", model)["checksum"]


def test_a_sweep_has_a_result_for_each_model_and_thread_count(hunch, model, reference_model):
    words = ("bench", model, "--compare", reference_model, "--threads", "2,1", "--runs", 2)
    reports = hunch.json_lines(*words)
    assert [(r["model"], r["threads"]) for r in reports] == [
        (str(model), 2),
        (str(model), 1),
        (str(reference_model), 1),
    ]
    assert stages_of(reports[0]) == set(STAGES) - {"decode"}
    assert stages_of(reports[2]) == {"load", "policy_step", "first_question"}
    text = hunch(*words).stdout
    assert (text.count("Hunch "), text.count("| Load  "), text.count("| Backbone ")) == (1, 3, 2)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()[-3:]]
    assert [(row[0], row[4] == "-", row[-1]) for row in rows] == [
        ("2", False, f"{model} (fp32)"),
        ("1", False, f"{model} (fp32)"),
        ("1", True, f"{reference_model} (head only)"),
    ]


def test_a_file_s_name_stays_text_in_the_tables(hunch, reference_model, tmp_path):
    odd = shutil.copy(reference_model, tmp_path / "a|<b>\n.hunch")
    text = hunch("bench", odd, "--compare", odd, "--runs", 1).stdout
    assert text.count(r"a\|\<b>?.hunch") == 4


def test_the_board_is_named_where_the_device_tree_has_it(hunch, reference_model, tmp_path):
    words, env = ("bench", reference_model, "--runs", 1), {"HUNCH_SYSFS": str(tmp_path)}
    assert hunch.json(*words, env=env)["cpu"]["board"] is None
    name = "Raspberry Pi 5 Model B Rev 1.0"
    (tmp_path / "firmware/devicetree/base").mkdir(parents=True)
    (tmp_path / "firmware/devicetree/base/model").write_text(f"{name}\0")
    assert hunch.json(*words, env=env)["cpu"]["board"] == name
    assert f" on {name}, " in hunch(*words, env=env).stdout


def test_the_profile_counts_each_operator_s_work(hunch, model, reference_model):
    assert hunch.json("bench", model, "--runs", 1)["profile"] is None
    assert hunch.json("bench", reference_model, "--runs", 1, "--profile")["profile"] == []
    profile = hunch.json("bench", model, "--runs", 3, "--profile")["profile"]
    inner = [row for row in profile if row["input"] == row["output"] == [1, 8, 8, 16]]
    assert [row["macs"] for row in inner if row["operator"] == "conv 3x3"] == [64 * 9 * 256] * 2
    assert {row["type"] for row in profile} == {"fp32"}
    for row in profile:
        speed = pytest.approx(row["macs"] / row["median_us"] / 1e3) if row["macs"] else None
        assert row["gmac_per_second"] == speed
    lines = hunch("bench", model, "--runs", 3, "--profile").stdout.splitlines()
    whole = next(line for line in lines if line.startswith("| all ")).split("|")
    assert (float(whole[4]), int(whole[6])) == (100, len(profile))


def test_peak_memory_follows_the_image(hunch, model, photo):
    large = encode(noise(1, 1).resize((3000, 3000)), "JPEG", progressive=True)  # Held whole.
    peaks = [
        hunch.json("bench", model, "-", "--runs", 1, stdin=file)["peak_memory_mib"]
        for file in (photo.read_bytes(), large)
    ]
    assert peaks[1] - peaks[0] > 15


def test_the_policy_is_the_one_named_else_the_one_beside_the_model(
    hunch, reference_model, tmp_path
):
    def steps(*flags):  # The first of all is cold, and not counted.
        report = hunch.json("bench", tmp_path / "a.hunch", "--runs", 1, *flags)
        return (report["policy_step"]["count"] + 1) / 2

    shutil.copy(reference_model, tmp_path / "a.hunch")
    assert steps() == 5
    (tmp_path / "policy.yaml").write_text("budget: 3")
    assert steps() == 3
    (tmp_path / "other.yaml").write_text("budget: 2")
    assert steps("--policy", tmp_path / "other.yaml") == 2
    (tmp_path / "policy.yaml").write_text("budget: lots")
    assert "policy.yaml:1" in hunch("bench", tmp_path / "a.hunch", status=1).stderr


def test_a_model_that_takes_no_answers_is_still_timed(hunch, tmp_path):
    manifest = tiny.write_model(tmp_path, head_input="logits")
    hunch("convert", manifest, "-o", tmp_path / "a.hunch", "--precision", "fp32")
    report = hunch.json("bench", tmp_path / "a.hunch", "--runs", 1)
    assert stages_of(report) == {"load", "resize", "backbone"}


def test_a_sustained_run_lasts_its_duration(hunch, reference_model):
    report = hunch.json("bench", reference_model, "--duration", 0.2)
    seconds = [point["seconds"] for point in report["timeline"]]
    assert seconds == sorted(seconds)
    assert seconds[-1] >= 0.2
    assert "Runs/s" in hunch("bench", reference_model, "--duration", 0.01).stdout


PI = {
    "class/thermal/thermal_zone0/type": "cpu-thermal",
    "class/thermal/thermal_zone0/temp": "81500",
    "class/thermal/thermal_zone1/type": "battery",
    "class/thermal/thermal_zone1/temp": "99000",
    "devices/system/cpu/cpufreq/policy0/scaling_cur_freq": "1500000",
}
MODEL = {"firmware/devicetree/base/model": "Raspberry Pi 4 Model B Rev 1.4"}
VOLTS = {"class/hwmon/hwmon1/name": "rpi_volt"}
ALARM = "class/hwmon/hwmon1/in0_lcrit_alarm"


@pytest.mark.parametrize(
    ("files", "celsius", "megahertz", "throttled"),
    [
        ({}, None, None, None),
        (PI, 81.5, 1500, None),
        ({**PI, **MODEL, **VOLTS, ALARM: "1"}, 81.5, None, True),
        ({**PI, **MODEL, **VOLTS, ALARM: "0"}, 81.5, None, None),  # Heat would not show.
        (
            {
                "class/hwmon/hwmon3/name": "coretemp",
                "class/hwmon/hwmon3/temp1_input": "47000",
                "devices/system/cpu/cpu0/thermal_throttle/core_throttle_count": "12",
            },
            47,
            None,
            False,
        ),
        (
            {
                "class/thermal/cooling_device0/type": "cpufreq-cpu0",
                "class/thermal/cooling_device0/cur_state": "2",
            },
            None,
            None,
            True,
        ),
    ],
)
def test_sensors_come_from_sysfs(
    hunch, reference_model, tmp_path, files, celsius, megahertz, throttled
):
    write_files(tmp_path, files)
    env = {"HUNCH_SYSFS": str(tmp_path), "PATH": str(tmp_path)}
    report = hunch.json("bench", reference_model, "--runs", 1, env=env)
    assert report["temperature_c"] == celsius
    assert report["timeline"][0]["clock_mhz"] == megahertz
    assert report["throttled"] is throttled


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


@pytest.mark.parametrize(
    ("flags", "throttled"),
    [
        ("0 0 0", False),
        ("0xe000e 0 0", True),
        ("0xe0000 0xe0000 0xe0000", False),  # Before the run.
        ("0 0x40000 0", True),  # Between two readings, and then wiped by the kernel.
        ("0x40000 0 0x40000", True),
    ],
)
def test_a_raspberry_pis_firmware_is_asked(hunch, reference_model, tmp_path, flags, throttled):
    firmware = f"""#!/bin/sh
        [ "$*" = "measure_clock arm" ] && echo "frequency(48)=600117184" && exit
        [ "$*" = get_throttled ] && read -r now later < {tmp_path}/flags || exit 1
        echo "throttled=$now" && echo "${{later:-$now}}" > {tmp_path}/flags"""
    write_files(tmp_path, {**PI, **MODEL, "vcgencmd": firmware, "flags": flags})
    (tmp_path / "vcgencmd").chmod(0o755)
    env = {"HUNCH_SYSFS": str(tmp_path), "PATH": str(tmp_path)}
    report = hunch.json("bench", reference_model, "--duration", 0.5, env=env)
    assert report["throttled"] is throttled
    assert report["timeline"][0]["clock_mhz"] == pytest.approx(600.1, abs=0.1)


def test_bad_input_gets_one_line_and_no_table(hunch, model, reference_model, photo):
    for words, cause in [((model, "absent.jpg"), "absent.jpg"), ((reference_model, photo), "head")]:
        result = hunch("bench", *words, status=1)
        assert cause in result.stderr
        assert (result.stderr.count("\n"), result.stdout) == (1, "")
