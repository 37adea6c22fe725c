"""Writes these ONNX files with PyPI's `onnx`: one fixed policy in other tools' layouts, and two wrong shapes."""

import numpy as np
from onnx import TensorProto, checker, helper, numpy_helper, save

# A neuron for each move and heading, lit by food that way; then one for each danger and each hint.
first, second = np.zeros((14, 18), "f"), np.zeros((18, 3), "f")
clockwise = [2, 1, 3, 0]  # Up, right, down and left, among the inputs' left, right, up and down.
for move, quarters in enumerate([0, 1, 3]):
    for heading in range(4):
        first[[3 + clockwise[heading], 7 + clockwise[(heading + quarters) % 4]], 4 * move + heading] = 1
        second[4 * move + heading, move] = 1
    first[move, 12 + move] = first[11 + move, 15 + move] = 2
    second[12 + move, move], second[15 + move, move] = -10, 3


def write(name, nodes, opset, shapes, first, second, outputs=3, **saving):
    arrays = {"w1": first, "b1": -np.ones(18, "f"), "w2": second, "b2": np.zeros(outputs, "f")}
    ends = [[helper.make_tensor_value_info(end, TensorProto.FLOAT, shape)] for end, shape in zip(["input", "output"], shapes)]
    graph = helper.make_graph(nodes, name, *ends, [numpy_helper.from_array(array, key) for key, array in arrays.items()])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    checker.check_model(model, full_check=True)
    save(model, f"{name}.onnx", **saving)


node = helper.make_node
relu = node("Relu", ["sums"], ["hidden"])
matmul = [node("MatMul", ["input", "w1"], ["a"]), node("Add", ["a", "b1"], ["sums"]), relu]
matmul += [node("MatMul", ["hidden", "w2"], ["b"]), node("Add", ["b", "b2"], ["output"])]
gemm = [node("Gemm", ["input", "w1", "b1"], ["sums"], transB=1), relu, node("Gemm", ["hidden", "w2", "b2"], ["output"], transB=1)]

write("vector", matmul, 10, [["n"], ["n"]], first, second)
write("batch", gemm, 17, [["batch", 14], ["batch", 3]], first.T, second.T)
write("external", gemm, 17, [["batch", 14], ["batch", 3]], first.T, second.T, save_as_external_data=True, location="external.onnx.data", size_threshold=100)
write("single", gemm, 17, [[1, 14], [1, 3]], first.T, second.T)
write("eleven-inputs", gemm, 17, [["batch", 11], ["batch", 3]], first[:11].T, second.T)
write("four-outputs", matmul, 10, [["n"], ["n"]], first, np.ones((18, 4), "f"), outputs=4)
