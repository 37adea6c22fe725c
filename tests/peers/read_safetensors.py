"""read_safetensors.py MODEL: prints its metadata and its tensors, as JSON."""

import json
import sys

from safetensors import safe_open

with safe_open(sys.argv[1], framework="numpy") as file:
    names = file.keys()
    tensors = {name: file.get_tensor(name).tolist() for name in names}
    print(json.dumps({"metadata": file.metadata(), "tensors": tensors}))
