"""Transcribe 16 kHz WAV files with Whisper tiny into Whisper's JSON, each beside its audio.

Needs torch, transformers and soundfile, and nothing of binshift.
"""

import json
import sys
from pathlib import Path

import soundfile
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

MODEL = "openai/whisper-tiny"


def transcribe(samples, processor, model):
    inputs = processor(
        samples,
        sampling_rate=16_000,
        return_tensors="pt",
        return_attention_mask=True,
        truncation=False,
        padding="longest" if len(samples) > 30 * 16_000 else "max_length",
    )
    result = model.generate(
        **inputs,
        language="en",
        num_beams=1,
        return_timestamps=True,
        return_token_timestamps=True,
        return_segments=True,
    )
    segments = [line(segment, processor.tokenizer) for segment in result["segments"][0]]
    return {"segments": [segment for segment in segments if segment["words"]]}


def line(segment, tokenizer):
    """A token's time is its end. As in OpenAI's program, punctuation doesn't prolong a word."""
    words, start = [], float(segment["start"])
    times = segment["token_timestamps"].tolist()
    for token, end in zip(segment["tokens"].tolist(), times, strict=True):
        if token < tokenizer.eos_token_id:
            text = tokenizer.decode([token])
            if text.startswith(" ") or not words:
                words.append({"word": "", "start": round(min(start, end), 2), "end": round(end, 2)})
            words[-1]["word"] += text
            if any(map(str.isalnum, text)):
                words[-1]["end"] = round(end, 2)
        start = end
    text = "".join(word["word"] for word in words)
    start, end = (round(float(segment[edge]), 2) for edge in ("start", "end"))
    return {"start": start, "end": end, "text": text, "words": words}


def main():
    torch.set_num_threads(1)
    processor = WhisperProcessor.from_pretrained(MODEL)
    model = WhisperForConditionalGeneration.from_pretrained(MODEL, attn_implementation="eager")
    for path in map(Path, sys.argv[1:]):
        content = transcribe(soundfile.read(path, dtype="float32")[0], processor, model)
        path.with_suffix(".json").write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    main()
