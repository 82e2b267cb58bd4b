"""The benchmark's reading and arithmetic. No test looks at a time."""

from math import inf

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from benchmarks import race
from benchmarks.__main__ import main
from benchmarks.data import as_dataset, read_table
from benchmarks.plain import plain_fit
from benchmarks.report import markdown
from gbcore.bridge.race import rounds_to
from gbcore.teaching import datasets

DATA = datasets.blobs(rows=200, noise=0.5)
FRAME = pd.DataFrame(DATA.X.round(3), columns=["a", "b"]).assign(label=DATA.labels)


@pytest.mark.parametrize("name", race.FIELD)
def test_a_timed_fit_reaches_the_loss_that_its_curve_promises(name):
    train, test = race.split(DATA, seed=0)
    curve = race.FIELD[name].curve(train, test, rounds=20)
    rounds = rounds_to(curve[6], curve)
    model = race.FIELD[name].timed_fit(train, n_estimators=rounds)[1]
    reached = log_loss(test.y, model.predict_proba(test.X))
    assert reached == pytest.approx(curve[rounds - 1], abs=1e-6)
    assert curve[rounds - 1] <= curve[6] < curve[: rounds - 1].min()
    assert rounds_to(curve.min() * 0.99, curve) is None


@pytest.mark.parametrize("style", [{}, {"sep": ";"}, {"sep": "\t"}, {"encoding": "utf-8-sig"}])
def test_a_csv_is_read_in_any_common_style(tmp_path, style):
    frame = FRAME.assign(votes_x=1)[["label", "a", "votes_x", "b"]]
    frame.to_csv(tmp_path / "t.csv", index=False, **style)
    data = as_dataset(*read_table(tmp_path / "t.csv", label="label", drop=["votes_*"]))
    np.testing.assert_array_equal(data.X, FRAME[["a", "b"]])
    assert data.labels == DATA.labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRAME.to_csv(index=False, sep=";", decimal=","), "column 'a' has commas"),
        (FRAME[["label", "a"]].to_csv(index=False), "fractional label"),
        (FRAME.to_csv(index=False) + "My measurements\n", r"t\.csv: line \d+ has 1 fields"),
    ],
    ids=["decimal commas", "no label", "a note"],
)
def test_a_bad_file_stops_the_run_with_its_name_and_the_cause(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(SystemExit, match=message):
        main([str(tmp_path / "t.csv")])


def test_a_mean_is_geometric_and_a_miss_is_not_averaged_away():
    rows = {"one": {"s": 1.0, "a ×": 2.0, "b ×": 9.0}, "two": {"s": inf, "a ×": 8.0, "b ×": 0.0}}
    assert markdown("Title", rows).splitlines()[-2:] == [
        "| two | missed | 8.00 | missed |",
        "| Geometric mean |  | **4.00** | **missed** |",
    ]


def test_the_command_prints_every_table(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(race, "PREDICTED_ROWS", 100)
    FRAME.to_csv(tmp_path / "mine.csv", index=False)
    main([str(tmp_path / "mine.csv")])
    printed = capsys.readouterr().out
    assert printed.count("\n| mine | ") == 5
    assert printed.index("### ") == printed.index("### A plain fit")


def test_a_class_too_rare_for_the_race_does_not_stop_the_plain_fit(tmp_path, capsys):
    frame = FRAME.astype({"label": str})
    frame.loc[np.random.default_rng(0).permutation(len(frame))[0], "label"] = "lone"  # held out
    frame.to_csv(tmp_path / "mine.csv", index=False)
    with pytest.raises(SystemExit, match="class lone is too rare"):
        main([str(tmp_path / "mine.csv")])
    main([str(tmp_path / "mine.csv"), "--only", "plain"])
    assert "\n| mine | " in capsys.readouterr().out


def test_the_plain_fit_gives_every_contestant_the_categories_and_compares_with_the_best():
    town = np.random.default_rng(0).integers(6, size=400)
    row = plain_fit(pd.DataFrame({"town [1]": town.astype(str)}), town % 3, seed=0)
    assert max(row["gbcore's loss"], row["best peer's"]) < 1e-3
