"""run_onnx.py MODEL INPUTS.json: prints onnxruntime's shapes and outputs, as JSON."""

import json
import sys

import numpy
import onnxruntime

session = onnxruntime.InferenceSession(sys.argv[1])
[source], [sink] = session.get_inputs(), session.get_outputs()
with open(sys.argv[2]) as file:
    inputs = numpy.array(json.load(file), numpy.float32)
[outputs] = session.run(["output"], {"input": inputs})
print(json.dumps({"shapes": [source.shape, sink.shape], "outputs": outputs.tolist()}))
