"""An ONNX network with one input, as a function of arrays."""

from binshift.accurate.hub import MISSING_EXTRA, locate
from binshift.core.arrays import Floats
from binshift.errors import BinshiftError


class Network:
    """`option` is how users choose it and `kind` what it should be; both are for messages."""

    def __init__(self, source: str, option: str, kind: str) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise BinshiftError(MISSING_EXTRA.format("onnxruntime")) from None

        self.path = locate(source, option)
        self._remedy = f"give {option} {kind}"
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run side by side instead, with equal results.
        options.log_severity_level = 4  # errors are raised as well, and we report those
        options.enable_mem_pattern = False  # it would hold a buffer for every input shape
        try:
            self._session = onnxruntime.InferenceSession(
                self.path, options, providers=["CPUExecutionProvider"]
            )
        except Exception:  # onnxruntime's errors share no other base
            raise self.wrong("is damaged, or not an ONNX file") from None
        inputs = self._session.get_inputs()
        if len(inputs) != 1:
            raise self.wrong(f"takes {len(inputs)} inputs instead of one")
        self.input_name: str = inputs[0].name
        self.input_shape: list[int | str | None] = inputs[0].shape

    def __call__(self, batch: Floats) -> Floats:
        try:
            output: Floats = self._session.run(None, {self.input_name: batch})[-1]
        except Exception as error:
            cause = " ".join(str(error).split())
            raise self.wrong(f"fails on an input of shape {batch.shape} ({cause})") from None
        return output

    def wrong(self, fault: str) -> BinshiftError:
        return BinshiftError(f"{self.path}: {fault}; {self._remedy}")
