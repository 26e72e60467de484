"""The shipped calibration against fresh simulations, and the command that refits it."""

import json

import numpy as np
import pytest

from pcastab.commands.cli import main
from pcastab.diagnosis.evidence import THRESHOLD, calibration
from pcastab_book.calibration import training, trials


def test_the_shipped_model_holds_on_fresh_tables():
    found = []
    for seed in range(400):
        rng = np.random.default_rng([99, seed])
        trial = trials.random_trial(rng)
        if len(trial.truth.values) <= 40:
            evidence = training.examine(trial, rng)
            for k in range(evidence.listed):
                cosine = evidence.bootstrap.sample.vectors[:, k] @ trial.truth.vectors[:, k]
                stable = trial.truth.identified[k] and abs(cosine) >= 0.95
                found.append((evidence.chances()[k], stable))
    chance, stable = np.transpose(found)
    # About 2.3% ± 0.7% and 52% ± 3%, and a calibration error of 0.02 ± 0.01.
    assert np.mean(chance[stable == 0] >= THRESHOLD) < 0.055
    assert np.mean(chance[stable == 1] >= THRESHOLD) > 0.38
    assert abs(np.bincount((chance * 5).astype(int), chance - stable)).sum() / len(found) < 0.07


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # a short run leaves some of the groups' fits loose
def test_the_command_refits_much_the_same_model(tmp_path, monkeypatch):
    def narrow_trial(rng):
        while len((trial := trials.random_trial(rng)).truth.values) > 12:
            pass
        return trial

    monkeypatch.setattr(training, "random_trial", narrow_trial)
    monkeypatch.setattr(training, "LADDER", np.array([0.95]))
    assert main(["calibrate", "--tables", "500", "--out", str(tmp_path / "fit.json")]) == 0
    refitted, shipped = json.loads((tmp_path / "fit.json").read_text()), calibration()
    assert refitted.keys() == shipped.keys()
    rung = shipped["min_cosine"].index(0.95)
    assert refitted["axis"]["share"][0] == pytest.approx(shipped["axis"]["share"][rung], abs=0.3)


def test_an_experiment_cannot_replace_the_shipped_file(capsys):
    assert main(["calibrate", "--seed", "1"]) == 1
    assert "--out" in capsys.readouterr().err
