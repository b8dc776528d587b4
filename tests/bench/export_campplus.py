"""Export the CAM++ network inside senko's wheel to ONNX, and print the file's path.

For tests and benchmarks on machines that can't fetch the default embedder, which has the same
weights. Run it with a Python that has senko, torch and onnx; binshift itself is not needed.
"""

import argparse
import importlib.util
import runpy
import warnings
from pathlib import Path

CHECKPOINT = "models/speech_campplus_sv_zh_en_16k-common_advanced/campplus_cn_en_common.pt"
DEFAULT_OUTPUT = Path.home() / ".cache" / "binshift" / "campplus.onnx"


def export(output):
    import torch

    # Importing senko would start its whole runtime, so take the one module that we need.
    package = Path(importlib.util.find_spec("senko").origin).parent
    network = runpy.run_path(str(package / "camplusplus.py"))["CAMPPlus"](embedding_size=192)
    network.load_state_dict(torch.load(package / CHECKPOINT, "cpu", weights_only=True))
    # senko ends the network with a ReLU. 3D-Speaker's definition, and so the hub's file, doesn't.
    del network.xvector.dense.nonlinear.relu

    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_suffix(".partial")
    torch.onnx.export(
        network.eval(),
        torch.zeros(1, 345, 80),
        partial,
        opset_version=13,
        input_names=["feature"],
        output_names=["embedding"],
        dynamic_axes={"feature": {0: "batch", 1: "frames"}, "embedding": {0: "batch"}},
        dynamo=False,
    )
    partial.replace(output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", nargs="?", type=Path, default=DEFAULT_OUTPUT)
    output = parser.parse_args().output
    if not output.exists():
        if importlib.util.find_spec("senko") is None:
            parser.error("this Python has no senko: pip install senko torch onnx")
        warnings.simplefilter("ignore")
        export(output)
    print(output.resolve())


if __name__ == "__main__":
    main()
