"""One ONNX graph, opened as untrusted data."""

import os

import onnxruntime

from morph_allen.network.featuriser import Arrays

OUTPUT_PREFIX = "out_"


class Graph:
    """Runs on one thread. More cores are used through more processes, which share the Python work too."""

    def __init__(self, data: bytes) -> None:
        # The environment switches telemetry off, but too late for a program that imported ONNX Runtime before us.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        # A graph may name files to take its weights from. This leaves it nowhere to find them.
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
        self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"], enable_fallback=0)
        self.inputs = [node.name for node in self._session.get_inputs()]
        self._outputs = [node.name for node in self._session.get_outputs()]
        self._keys = [name.removeprefix(OUTPUT_PREFIX) for name in self._outputs]

    def __call__(self, arrays: Arrays) -> Arrays:
        values = self._session.run(self._outputs, {name: arrays[name] for name in self.inputs})
        return dict(zip(self._keys, values, strict=True))
