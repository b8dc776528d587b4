"""The steps of `binshift diarize`: check, diarize or recall, link, write, save voices."""

import argparse

from binshift.api.diarization import open_people
from binshift.api.diarizer import Diarization, Diarizer, check_choices, speaker_count
from binshift.api.inputs import Source, check_rereadable, find_sources
from binshift.api.models import open_model
from binshift.cli.batch import run_batch
from binshift.cli.diarize_output import Output
from binshift.cli.diarize_resume import ResultCache
from binshift.cli.progress import progress_bar
from binshift.core.threads import available_threads
from binshift.formats.rttm import read_turns_of


def diarize_all(args: argparse.Namespace) -> int:
    counts = args.num_speakers, args.min_speakers, args.max_speakers
    count = speaker_count(*counts)
    check_choices(args.channel, args.track, any((*counts, args.clustering)), bool(args.turns))
    own_audio = [folder for folder in (args.split, args.known, args.save_voices) if folder]
    sources = find_sources(args.audio, avoid=own_audio)
    if args.split or args.save_voices:
        check_rereadable(sources, "--split" if args.split else "--save-voices")
    given = read_turns_of(args.turns, [source.name for source in sources]) if args.turns else {}
    # Samples of several recordings' speaker1 would be of several people.
    link = args.link or (bool(args.save_voices) and len(sources) > 1)
    output = Output(args, sources, relabels=link or bool(args.known or args.save_voices))

    model = open_model(args.model, args.accurate, args.embedder, args.segmenter, args.clustering)
    jobs = 1 if "-" in args.audio else args.jobs or available_threads()  # Workers have no stdin.
    known = open_people(model, args.known, args.save_voices, jobs)
    given_names = {turn.speaker for turns in given.values() for turn in turns}
    output.prepare(given_names.union(known.names if known else ()))
    embed = link or bool(args.save_voices)
    diarizer = Diarizer(model, count, args.channel, args.track, known, args.exclusive, embed)
    cache = ResultCache(args, diarizer, sources, given)
    results: dict[Source, Diarization] = {}

    def diarize(source: Source) -> Diarization:
        if result := results.get(source) or cache.recall(source):
            return result
        with progress_bar("s of audio", shown=len(sources) == 1) as progress:
            return cache.remember(source, diarizer(source, given.get(source.name), progress))

    def finish(source: Source) -> tuple[Diarization, str]:
        result = diarize(source)
        return result, output.save(source, result, cache.keys[source])

    if embed:
        from binshift.api.collection import link_results, save_voice_samples
    if link:
        unlinked = dict(run_batch(diarize, sources, jobs))
        results = link_results(unlinked, diarizer, keep_names=not args.link)
    finished = 0
    for source, (result, text) in run_batch(finish, list(results) if link else sources, jobs):
        output.show(result.turns, text)
        finished += 1
        if args.save_voices:
            results[source] = result
    if args.save_voices:
        save_voice_samples(args.save_voices, results, diarizer)
    return int(finished < len(sources))
