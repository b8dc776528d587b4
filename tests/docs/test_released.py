"""What the manual of 0.3.0 showed must go on working: its names, arguments and options."""

import inspect
import pkgutil
import re
import shlex
import subprocess

import numpy as np
import pytest
import soundfile

import binshift
from binshift.cli.main import parse_arguments
from binshift.formats.export import FORMATS
from binshift.formats.transcript import read_transcript
from binshift.loading import load_recording
from binshift.pipeline import diarize_recording

# A name, and the arguments that were shown by keyword.
NAMES = {
    "binshift:BinshiftError": "",
    "binshift:Stream": "sample_rate",
    "binshift:Turn": "start end speaker",
    "binshift:Turns": "",
    "binshift:cluster": "inputs jobs channel model accurate embedder plda threshold",
    "binshift:diarize": "audio sample_rate num_speakers min_speakers max_speakers channel model"
    " accurate embedder segmenter",
    "binshift:open_model": "accurate embedder segmenter",
    "binshift:read_rttm": "path",
    "binshift:score": "reference system collar skip_overlap",
    "binshift:segment": "audio sample_rate log_odds statistic threshold online channel model",
    "binshift.batch:map_inputs": "jobs",
    "binshift.clustering.agglomerative:agglomerate": "",
    "binshift.clustering.meanshift:FixedBandwidth": "score",
    "binshift.clustering.meanshift:FullStarts": "",
    "binshift.clustering.meanshift:NearestBandwidth": "k",
    "binshift.clustering.meanshift:RandomStarts": "seed",
    "binshift.clustering.meanshift:mean_shift": "",
    "binshift.clustering.scores:CosineScore": "",
    "binshift.clustering.scores:EuclideanScore": "",
    "binshift.clustering.scores:PldaScore": "psi",
    "binshift.embedding.storage:read_backend": "",
    "binshift.formats.archive:ArchiveWriter": "",
    "binshift.formats.archive:ScpTable": "",
    "binshift.formats.archive:read_ark": "",
    "binshift.formats.archive:read_scp": "",
    "binshift.formats.archive:write_ark": "scp",
    "binshift.formats.audio:read_audio": "",
    "binshift.formats.audio:read_blocks": "",
    "binshift.formats.audio_names:find_audio": "",
    "binshift.formats.export:FORMATS": "",
    "binshift.formats.kaldi_plda": "",
    "binshift.formats.rttm:read_rttm": "",
    "binshift.formats.transcript:read_transcript": "",
    "binshift.loading:load_recording": "",
    "binshift.pipeline:diarize_recording": "",
    "binshift.scoring.der:score_recording": "reference system collar",
    "binshift.scoring.evaluation:evaluate_all": "collar",
    "binshift.scoring.evaluation:pool": "",
}

OUTPUTS = ("rttm", "json", "csv", "textgrid", "audacity", "vtt")
COMMANDS = [
    "diarize a.wav --num-speakers 2 --summary --plot a.png --transcript a.srt --channel each",
    "diarize calls/ -o turns --jobs 2 --link --min-speakers 2 --max-speakers 3 --plot",
    "diarize - -j 2 --channel 2 --model m --accurate --embedder e --segmenter s",
    *(f"diarize a.wav --format {name}" for name in OUTPUTS),
    "segment a.wav --log-odds -1 --channel 2 --model m",
    "segment a.wav --statistic ml --threshold 72.5 --online",
    "sweep a.rttm calls/ --curves c.tsv --jobs 2",
    "cluster clips/ --jobs 2 --channel 1 --model m --accurate --embedder e",
    "cluster x.ark --plda plda --threshold 0",
    "stream --rate 8000 --model m",
    "score a.rttm b.rttm --uem a.uem --collar 0.25 --skip-overlap --json",
]

SCRIPTS = {
    "run.sh": "--corpus --stage --stop-stage --nj --data --exp --embedder",
    "steps/accurate.sh": "",
    "steps/cluster_segments.sh": "--embedder --only-default",
    "local/prepare_conversations.py": "--rttm",
    "utils/combine_data.py": "",
    "utils/fix_data_dir.py": "",
    "utils/run.py": "--max-jobs-run --num-threads",
    "utils/score_changes.py": "",
    "utils/score_clusters.py": "",
    "utils/score_der.py": "--collar --uem",
    "utils/setup.sh": "--dev",
    "utils/slurm.py": "--mem",
    "utils/split_data.py": "",
    "utils/subset_data_dir.py": "--count --list --exclude --by",
    "utils/validate_data_dir.py": "",
}


@pytest.mark.parametrize(("name", "arguments"), NAMES.items())
def test_a_name_is_where_it_was_with_its_arguments(name, arguments):
    found = pkgutil.resolve_name(name)
    if arguments:
        inspect.signature(found).bind_partial(**dict.fromkeys(arguments.split()))


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_its_options(command):
    assert callable(parse_arguments(shlex.split(command)).run)


@pytest.mark.parametrize(("script", "options"), SCRIPTS.items())
def test_a_script_offers_its_options(script, options, root):
    result = subprocess.run([root / script, "--help"], cwd=root, capture_output=True, text=True)
    shown = result.stdout + result.stderr
    assert "usage" in shown.lower()
    assert set(options.split()) <= set(re.findall(r"--[\w-]+", shown))


def test_results_keep_their_members(named_files):
    model = binshift.open_model()
    recording = load_recording(str(named_files / "call.wav"), model)
    assert model.detector.speech(recording.mfcc).dtype == np.bool_
    turns = diarize_recording(recording, model)
    assert turns[0].duration == turns[0].end - turns[0].start
    assert list(turns.to_dataframe().speaker.unique()) == list(turns.speakers)
    assert "speaker1" in FORMATS["textgrid"].render("call", turns, duration=60.0)
    assert "speaker1: What" in read_transcript(named_files / "call.srt").labelled(turns)


def test_a_stream_gives_only_changes_and_turns(named_files):
    samples, rate = soundfile.read(named_files / "call.wav")
    stream = binshift.Stream(rate)
    kinds = {type(event) for event in [*stream.push(samples), *stream.finish()]}
    assert {binshift.Turn} <= kinds <= {binshift.Turn, binshift.Change}
