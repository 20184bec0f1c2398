import shutil
import subprocess
import sys
import zipfile

from support import ROOT


def test_a_wheel_built_from_the_sdist_holds_every_file(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "runs", "build"))
    expected = {"allennlp/commands/train.py", "allennlp/LICENSE", "allennlp_models/generation/__init__.py"}
    for folder, prefix in (("morph_allen", ""), ("training_config", "morph_allen/")):
        expected |= {prefix + path.relative_to(source).as_posix() for path in (source / folder).rglob("*.*")}
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, source], check=True, capture_output=True)
    assert expected - set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()) == set()
