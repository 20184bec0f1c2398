"""Opens a pretrained transformer from a folder, or from one revision of a model on the Hugging Face hub."""

from pathlib import Path
from typing import Any

import torch

from morph_allen.errors import InputError, import_extra

# Data only: no pickles and no code.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]


def snapshot(name: str, revision: str | None, prefer_cache: bool) -> Path:
    """The model's folder in the hub's cache, whose name is the revision.

    transformers is given this folder and never the name, because it would ask a service to convert a model that
    has no safetensors.
    """
    hub = import_extra("huggingface_hub", "transformers")
    import_extra("huggingface_hub.utils", "transformers").disable_progress_bars()
    for is_local in (True, False) if prefer_cache else (False,):
        try:
            return Path(
                hub.snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=is_local)
            )
        except Exception as error:  # The hub's client and its HTTP library each have their own.
            cause = str(error).partition("\n")[0]
    raise InputError(
        f"cannot get the transformer '{name}': it is not a folder, and the Hugging Face hub cannot be reached "
        f"or lacks it ({cause}). To train without the hub, name a local folder with --transformer FOLDER or "
        "TRANSFORMER=FOLDER; the model then carries the transformer with it."
    )


def open_transformer(folder: Path, name: str, depth: float | None) -> tuple[Any, Any]:
    """The lowest share `depth` of the model's layers, and its tokenizer. Without `depth`, no weights are read."""
    transformers = import_extra("transformers", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.is_encoder_decoder:
            raise ValueError("it is an encoder and a decoder, and only an encoder can be used")
        options = {"dtype": torch.float32, "trust_remote_code": False}
        if depth is None:
            model = transformers.AutoModel.from_config(config, **options)
        else:
            config.num_hidden_layers = max(1, round(depth * config.num_hidden_layers))
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[: config.num_hidden_layers]
            model = transformers.AutoModel.from_pretrained(folder, config=config, use_safetensors=True, **options)
        _check_states(model.eval())
        return model, transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # Each kind of model fails in its own way.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{name}: not a transformer that can be used, with safetensors weights ({cause}).") from error


@torch.no_grad()
def _check_states(model: Any) -> None:
    ids = torch.ones((1, 16), dtype=torch.long)
    layers = model(input_ids=ids, attention_mask=ids, output_hidden_states=True).hidden_states
    if any(states.shape[:2] != ids.shape for states in layers):
        raise ValueError("its layers do not each give one vector for each subword")
