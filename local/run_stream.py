#!/usr/bin/env python
"""Run the stream on this job's test records and conversations, and measure its events."""

from binshift.change.classifier import read_classifier
from binshift.change.settings import StreamSettings
from binshift.formats.config import read_config
from binshift.model import load_model
from binshift.recipe import script
from binshift.recipe.changes import ExperimentSettings, labelled_sets, read_features
from binshift.recipe.refining import RefiningSettings, read_labelled
from binshift.recipe.streaming import make_events, measure, track
from binshift.recipe.tables import write_tsv


def main() -> None:
    args = script.parser(__doc__, "data", "exp", jobs=True).parse_args()
    model, classifier = load_model(args.exp / "model_parts"), read_classifier(args.exp / "tuned")
    stream = read_config(StreamSettings, args.exp / "tuned" / "stream.conf")
    conversations = labelled_sets(args.data, script.settings("changes", ExperimentSettings))
    records = script.settings("refine", RefiningSettings).stream_records
    rows = []
    for data_set, most in {"test_mixed": records, **dict.fromkeys(conversations)}.items():
        names = script.share(list(read_features(args.data / data_set))[:most], args)
        for _, mfcc, turns in read_labelled(args.data / data_set, script.progress(names, data_set)):
            events = make_events(track(mfcc, model, classifier), stream)
            rows.append({"set": data_set, **measure(turns, events)})
    if rows:
        write_tsv(args.exp / "changes" / f"stream.{args.job}.tsv", rows)


if __name__ == "__main__":
    script.run(main)
