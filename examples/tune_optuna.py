"""Adaptive tuning with Optuna: python tune_optuna.py RECORDING DISPATCH [TRIALS [STORAGE]]

Workers that are given the same STORAGE share one study. It is a database's URL, or else the path of a journal file.
"""

import sys

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage

import gputrace


def objective(choice: optuna.Trial) -> float:
    config = {
        "group_size": 2 ** choice.suggest_int("log2_group_size", 0, 10),
        "fold_push": choice.suggest_categorical("fold_push", [False, True]),
    }
    choice.set_user_attr("config", config)
    result = gputrace.trial(sys.argv[1], int(sys.argv[2]), config)
    if result.status != "verified" or result.ms is None:
        raise optuna.TrialPruned(result.reason)
    return result.ms


def open_study(storage: str | None) -> optuna.Study:
    if storage is None:
        return optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=5))
    # With a seed, every worker would try the same settings. The liar keeps them away from each other's trials.
    return optuna.create_study(
        study_name=f"dispatch {sys.argv[2]}",
        storage=storage if "://" in storage else JournalStorage(JournalFileBackend(storage)),
        sampler=optuna.samplers.TPESampler(n_startup_trials=5, constant_liar=True),
        load_if_exists=True,
    )


study = open_study(sys.argv[4] if len(sys.argv) > 4 else None)
study.optimize(objective, n_trials=int(sys.argv[3]) if len(sys.argv) > 3 else 20)
print(
    f"{study.best_value:.3f} ms with {study.best_trial.user_attrs['config']}, of {len(study.trials)} trials"
)
