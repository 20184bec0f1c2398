"""Builds morph-allen together with AllenNLP 2.10.1.

AllenNLP's own release pins a torch that no current Python can install. So the build fetches the two
unmodified wheels, applies patches/, and ships the result. The metadata is in pyproject.toml.
"""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import zipfile
from fnmatch import fnmatch
from pathlib import Path

import patch_ng
from setuptools import find_namespace_packages, find_packages, setup

ROOT = Path(__file__).parent
UPSTREAM = ".upstream"
WHEELS = {
    "allennlp==2.10.1": "d840f2cb285ded77f48fbe5c8f52fe955dc48d4462cae2baf4668eca10dd42fb",
    "allennlp-models==2.10.1": "2bd0f7f80e9b26182314e2b6534e6e8a414b2894db11065673aa7aca15554785",
}
SHIPPED = ["allennlp/*.py", "allennlp_models/generation/*.py", "allennlp_models/lm/*/bidirectional_lm_transformer.py"]
LEFT_OUT = [
    *("*/vision/*", "*/image_loader.py", "*/vilbert_backbone.py", "*fairscale*", "*/push_to_hf.py", "*checklist*"),
    *("allennlp/tools/*", "allennlp/fairness/*", "allennlp/sanity_checks/*", "*/spearman_correlation.py"),
    *("*/models/bart.py", "*/models/t5.py", "*/cnn_dm.py"),
]


def matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def unpack_wheels(target: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        pins.write_text("".join(f"{pin} --hash=sha256:{digest}\n" for pin, digest in WHEELS.items()))
        options = ["--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes", "--ignore-requires-python"]
        subprocess.run([sys.executable, "-m", "pip", "download", *options, "-r", pins, "-d", folder], check=True)
        for path in Path(folder).glob("*.whl"):
            with zipfile.ZipFile(path) as wheel:
                names = wheel.namelist()
                wheel.extractall(target, [n for n in names if matches(n, SHIPPED) and not matches(n, LEFT_OUT)])
                licence = wheel.read(next(name for name in names if name.endswith(".dist-info/LICENSE")))
            (target / path.name.split("-")[0] / "LICENSE").write_bytes(licence)
    for package in [path for path in target.rglob("*") if path.is_dir()]:
        (package / "__init__.py").touch()


def build_upstream(target: Path) -> None:
    """Leaves the patched packages in `target`, unless they are there from the same patches."""
    patches = sorted((ROOT / "patches").glob("*.patch"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in [Path(__file__), *patches])).hexdigest()
    stamp = target / digest
    if stamp.exists():
        return
    shutil.rmtree(target, ignore_errors=True)
    unpack_wheels(target)
    for path in patches:
        patch = patch_ng.fromfile(str(path))
        if not patch or not patch.apply(strip=1, root=str(target)):
            sys.exit(f"{path} does not apply.")
    stamp.touch()


build_upstream(ROOT / UPSTREAM)
setup(
    packages=[
        *find_namespace_packages(include=["morph_allen", "morph_allen.*"], exclude=["*.__pycache__"]),
        *find_packages(UPSTREAM),
        *(f"morph_allen.training_config{folder}" for folder in ("", ".lib", ".variants")),
    ],
    package_dir={
        "morph_allen": "morph_allen",
        "morph_allen.training_config": "training_config",
        "allennlp": f"{UPSTREAM}/allennlp",
        "allennlp_models": f"{UPSTREAM}/allennlp_models",
    },
    package_data={"": ["*.jsonnet", "*.libsonnet", "*.html", "*.js", "*.css", "*.tsv", "py.typed", "LICENSE"]},
)
