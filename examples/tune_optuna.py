"""Adaptive tuning with Optuna: python tune_optuna.py RECORDING DISPATCH [TRIALS]"""

import sys

import optuna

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


study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=5))
study.optimize(objective, n_trials=int(sys.argv[3]) if len(sys.argv) > 3 else 20)
print(f"{study.best_value:.3f} ms with {study.best_trial.user_attrs['config']}")
