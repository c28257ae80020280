import os
from collections import Counter
from random import Random

import pytest

from tickwire.motion import ClipError, Motion, parse_clip, read_clip, read_motlist

RUN = b"""ScriptType        MotionData

MotionFileName    "d:\\art\\grey wolf\\run {fast}.gr2"
MotionDuration    0.666667
Accumulation      0.00  -300.00  0.00
"""
SKILL = b"""MotionDuration 1.5
Group MotionEventData
{
    Group Event00
    {
        MotionDuration 9
        LoopCancelEnable 0
        List HitPosition
        {
            0.1 2.0 3.0
        }
    }
}
Group LoopData
{
    MotionLoopCount 2
    LoopCancelEnable 1
}
"""


@pytest.mark.parametrize(
    "retype",
    [
        lambda data: data,
        lambda data: data.replace(b"\n", b"\r\n").replace(b"  ", b"\t"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"MotionDuration", b"MOTIONDURATION").replace(b"Accumulation", b"accumulation"),
        lambda data: b"\xef\xbb\xbf" + data.strip() + b"\x1a",
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"// the wolf's 12\" stride\n" + data.replace(b"0.666667", b'"0.666667" # two thirds'),
    ],
)
def test_300_cm_in_two_thirds_of_a_second_is_450_cm_s(retype):
    clip = parse_clip(retype(RUN))
    assert clip.speed_cm_s == pytest.approx(450, abs=0.001)
    assert (clip.accumulation, clip.file) == ((0, -300, 0), "d:\\art\\grey wolf\\run {fast}.gr2")


def test_a_games_own_keys_are_passed_over():
    own = b"AccumulationScale 2\nGroup LoopData {\nMotionLoopCount 2\nLoopStartTime 0\nLoopEndTime 1\n}"
    assert parse_clip(RUN + own) == parse_clip(RUN)


def test_keys_count_only_in_their_own_group():
    clip = parse_clip(SKILL)
    assert (clip.duration_s, clip.cancellable, clip.speed_cm_s) == (1.5, True, 0)


@pytest.mark.parametrize(
    ("text", "cancellable"),
    [
        (b"group loopdata { loopcancelenable 1 }", True),
        (b"Group LoopData {\nLoopCancelEnable 0\n}", False),
        (b"Group LoopData { }", False),
    ],
)
def test_loop_data_says_whether_a_skill_can_be_cancelled(text, cancellable):
    assert parse_clip(b"MotionDuration 1\n" + text).cancellable is cancellable


def test_path_keeps_bytes_that_are_not_utf8():
    path = b"\xb4\xc1\xb4\xeb\xc2\x85\xc2\xa0.gr2"
    clip = parse_clip(b"MotionDuration 1\nMotionFileName " + path)
    assert clip.file.encode(errors="surrogateescape") == path


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (b"", 1, "no MotionDuration"),
        (b"\nMotionDuration fast", 2, "must be a number such as 0.5, not 'fast'"),
        (b"MotionDuration 0,5", 1, "not '0,5'"),
        (b"MotionDuration nan", 1, "must be a number"),
        (b"MotionDuration -1", 1, "0 or more"),
        (b"MotionDuration", 1, "takes 1 number, not 0"),
        (b"MotionDuration 1\r\nAccumulation 0 -300", 2, "takes 3 numbers, not 2"),
        (b'MotionDuration 1\nMotionFileName "run.gr2', 2, "not closed"),
        (b"MotionDuration 1\nGroup LoopData\n{\nLoopCancelEnable 1", 2, "Group LoopData is never closed"),
        (b"MotionDuration 1\nGroup LoopData\nLoopCancelEnable 1", 2, "not followed by {"),
        (b"MotionDuration 1\nGroup LoopData", 2, "not followed by {"),
        (b"MotionDuration 1\n\n}", 3, "closes nothing"),
        (b"{\n}", 1, "no name"),
        (b"MotionDuration 1\nAccumulaton 0 -300 0", 2, "Accumulaton is not known, and there is no Accumulation"),
        (b"MotionDuration 1\nAccum 0 -300 0", 2, "no Accumulation"),
        (b"MotionDuration 1\nAccumulation=0,-300,0", 2, "no Accumulation"),
        (b"MotionDuration 1\nGroup LoopData {\nAccumulation 0 -300 0\n}", 3, "Accumulation in Group loopdata is not"),
        (b"MotionDuration 1\nLoopCancelEnable 1", 2, "no LoopCancelEnable in Group LoopData"),
        (b"MotionDuraton 1", 1, "MotionDuraton is not known"),
        (b"MotionDuration 1\nMotionFile run.gr2", 2, "no MotionFileName"),
        (b"MotionDuration 1\nGroup LoopData {\nLoopCancelEnabled 1\n}", 3, "no LoopCancelEnable in Group LoopData"),
        (b"MotionDuration 1\nGroup LopData {\nLoopCancelEnable 1\n}", 3, "no LoopCancelEnable in Group LoopData"),
        (b"MotionDuration 1\nMotionDuration 2", 2, "another value on line 1"),
        (b"\x89PNG\r\n\x1a\n\0\0", 3, "not a text file"),
    ],
)
def test_bad_clip_gives_its_name_line_and_cause(tmp_path, text, line, cause):
    path = tmp_path / "bad.msa"
    path.write_bytes(text)
    with pytest.raises(ClipError) as caught:
        read_clip(path)
    assert str(caught.value).startswith(f"{path}, line {line}: ")
    assert cause in str(caught.value)


def model(folder, motlist, **files):
    (folder / "MotList.txt").write_bytes(motlist)
    for name, data in {"run": RUN, "skill": SKILL, **files}.items():
        (folder / f"{name}.msa").write_bytes(data)
    return folder


def test_motlist_files_clips_by_mode_and_type(tmp_path):
    rows = b"GENERAL\tRUN\tRUN.MSA\t100\r\n\r\nHorse walk1 .\\run.msa 100\r\n"
    rows += b'general SKILL3 "skill.msa" 100\nGENERAL COMBO_ATTACK2 my clip.msa 100\nGENERAL 305 skill.msa 100'
    clips = read_motlist(model(tmp_path, rows, **{"my clip": SKILL}))
    assert clips.find(Motion.RUN) == clips.find(Motion.WALK, ["horse"]) == parse_clip(RUN)
    assert clips.find(Motion.SKILL + 3) == clips.find(16) == clips.find(305) == parse_clip(SKILL)
    assert clips.find(Motion.WALK) is None


def test_motlist_finds_a_file_whose_name_is_not_utf8(tmp_path):
    folder = model(tmp_path, b"GENERAL RUN \xb4\xc1.msa 100", **{os.fsdecode(b"\xb4\xc1"): RUN})
    assert read_motlist(folder).find(Motion.RUN) == parse_clip(RUN)


def test_variants_are_drawn_by_weight(tmp_path):
    clips = read_motlist(model(tmp_path, b"GENERAL NORMAL_ATTACK run.msa 20\nGENERAL NORMAL_ATTACK1 skill.msa 80"))
    random = Random(1)
    drawn = Counter(clips.find(Motion.ATTACK, random=random).duration_s for _ in range(1000))
    assert 750 < drawn[1.5] < 850
    assert clips.find(Motion.ATTACK).duration_s == 1.5


def test_unknown_type_is_skipped_with_a_warning(tmp_path, caplog):
    clips = read_motlist(model(tmp_path, b"GENERAL RUN run.msa 100\nGENERAL WLAK run.msa 100"))
    assert clips.find(Motion.RUN)
    assert "line 2: skipped the unknown motion type 'WLAK'" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (b"", r"MotList.txt, line 1: the file lists no motions"),
        (b"GENERAL RUN run.msa", r"MotList.txt, line 1: expected the columns mode, type, file and weight"),
        (b"\nGENERAL RUN run.msa often", r"MotList.txt, line 2: the weight must be a number"),
        (b"GENERAL RUN gone\xff.msa 100", r"MotList.txt, line 1: cannot read gone\\udcff.msa: No such file"),
        (b"GENERAL RUN broken.msa 100", r"[/\\]broken.msa, line 2: MotionDuration must be a number"),
    ],
)
def test_bad_motlist_gives_its_name_line_and_cause(tmp_path, rows, message):
    with pytest.raises(ClipError, match=message):
        read_motlist(model(tmp_path, rows, broken=b"\nMotionDuration x"))


def test_missing_file_is_named(tmp_path):
    with pytest.raises(ClipError, match=r"motlist\.txt: cannot be read"):
        read_motlist(tmp_path)
