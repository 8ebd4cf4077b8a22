"""Writes a PyTorch module as an ONNX graph: one node for each layer, and weights under their PyTorch names."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import fx, nn

from .layers import DepthToSpace, Upsample

OPSET = 17
IR_VERSION = 8
INPUT_NAME = "features"
SCALES_NAME = "double_size"


class _LayerTracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, Upsample | DepthToSpace) or super().is_leaf_module(m, module_qualified_name)


def to_onnx(network: nn.Module, input_channels: int, output_names: Sequence[str]) -> onnx.ModelProto:
    """The network in f16, for one image of any height and width."""
    source, *steps, sink = _LayerTracer().trace(network).nodes
    names = {step: step.name for step in steps} | {source: INPUT_NAME}
    names |= zip(sink.all_input_nodes, output_names, strict=True)
    nodes = []
    for step in steps:
        operator_type, constants, attributes = _describe(network, step)
        operands: list[fx.Node] = []
        fx.map_arg(step.args, operands.append)
        inputs = [names[operand] for operand in operands] + constants
        nodes.append(helper.make_node(operator_type, inputs, [names[step]], step.name, **attributes))

    initializers = [_half_tensor(name, values) for name, values in network.state_dict().items()]
    if any(SCALES_NAME in node.input for node in nodes):
        initializers.append(numpy_helper.from_array(np.array([1, 1, 2, 2], np.float32), SCALES_NAME))
    inputs_info = [_image_info(INPUT_NAME, input_channels)]
    outputs_info = [_image_info(name, None) for name in output_names]
    graph = helper.make_graph(nodes, type(network).__name__, inputs_info, outputs_info, initializers)
    model = helper.make_model(
        graph, producer_name="steadylight", ir_version=IR_VERSION, opset_imports=[helper.make_opsetid("", OPSET)]
    )
    # Inference fills in the outputs' channel counts.
    model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
    del model.graph.value_info[:]
    onnx.checker.check_model(model)
    return model


def _describe(network: nn.Module, step: fx.Node) -> tuple[str, list[str], dict[str, Any]]:
    """A step's ONNX operator, the names of its constant inputs, and its attributes."""
    layer = network.get_submodule(str(step.target)) if step.op == "call_module" else step.target
    if isinstance(layer, nn.Conv2d):
        window = {"kernel_shape": layer.kernel_size, "strides": layer.stride, "pads": layer.padding * 2}
        sampling = {"dilations": layer.dilation, "group": layer.groups}
        return "Conv", [f"{step.target}.{name}" for name in layer.state_dict()], {**window, **sampling}
    if isinstance(layer, nn.ReLU):
        return "Relu", [], {}
    if isinstance(layer, nn.MaxPool2d):
        return "MaxPool", [], {"kernel_shape": [layer.kernel_size] * 2, "strides": [layer.stride] * 2}
    if isinstance(layer, Upsample):
        rounding = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return "Resize", ["", SCALES_NAME], {"mode": "nearest", **rounding}
    if isinstance(layer, DepthToSpace):
        return "DepthToSpace", [], {"blocksize": 2, "mode": "DCR"}
    if layer is torch.cat:
        return "Concat", [], {"axis": step.args[1]}
    if layer is operator.add:
        return "Add", [], {}
    raise ValueError(f"Step {step.name} is {layer}, which the runtime cannot run. Build networks from layers.py.")


def _half_tensor(name: str, values: torch.Tensor) -> onnx.TensorProto:
    halves = values.detach().to("cpu", torch.float16).contiguous()
    if not halves.isfinite().all():
        raise ValueError(f"{name} has values that are not finite in f16. Train again with a lower rate.")
    return numpy_helper.from_array(halves.numpy(), name)


def _image_info(name: str, channels: int | None) -> onnx.ValueInfoProto:
    shape = [1, channels, f"{name}_height", f"{name}_width"]
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT16, shape)
