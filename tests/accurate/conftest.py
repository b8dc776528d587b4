import numpy as np
import pytest


@pytest.fixture
def tiny_embedder(tmp_path):
    """Writes a network that projects each filter's mean magnitude, and gives its path."""
    onnx = pytest.importorskip("onnx")
    pytest.importorskip("onnxruntime")
    make = onnx.helper

    def write(name="tiny.onnx", input_name="feats", filters=80, seed=0, pooled=True):
        weights = np.random.default_rng(seed).normal(size=(filters, 24)).astype(np.float32)
        pool = make.make_node("ReduceMean", ["size"], ["mean"], axes=[1], keepdims=not pooled)
        graph = make.make_graph(
            [
                make.make_node("Abs", [input_name], ["size"]),
                pool,
                make.make_node("MatMul", ["mean", "weights"], ["embs"]),
            ],
            "tiny",
            [make.make_tensor_value_info(input_name, onnx.TensorProto.FLOAT, ["B", "T", filters])],
            [make.make_tensor_value_info("embs", onnx.TensorProto.FLOAT, None)],
            [onnx.numpy_helper.from_array(weights, "weights")],
        )
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
        onnx.save(model, path)
        return str(path)

    return write


@pytest.fixture(scope="session")
def segmenter():
    pytest.importorskip("onnxruntime")
    from binshift.accurate.activity import open_segmenter
    from binshift.errors import BinshiftError

    try:
        return open_segmenter()
    except BinshiftError as error:
        pytest.skip(f"needs the segmentation network: {error}")
