"""Switches off the reports that dependencies would send to their makers."""

import os


def switch_off_telemetry() -> None:
    """Both libraries read these as they are imported. ONNX Runtime would store a device id at that moment."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
