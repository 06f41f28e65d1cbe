import csv

import pytest

import simcc
from simcc.show.report import shared_balance
from tests.support.browser import browser, open_page  # noqa: F401


@pytest.fixture(scope="session")
def special_names():
    return ["<b>Tiger</b>", "=1+1", "$5 [red]tank", "Т-34 «Гвардия»", "</script><i>$x$ {{ 7 }}"]


@pytest.fixture(scope="session")
def special_names_roster(tmp_path_factory, special_names):
    path = tmp_path_factory.mktemp("roster") / "a & b.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "nation", "morale", "firepower", "range", "movement", "turret", "<u>notes"])
        for number, name in enumerate(special_names):
            writer.writerow([name, ("German", "Russian")[number % 2], 13 - number, 13 - number, 14, 7, "y", "x"])
    return path


@pytest.fixture(scope="session")
def built_in_report_and_balance(tmp_path_factory):
    directory, results, study_balance = tmp_path_factory.mktemp("built-in"), [], shared_balance.study_balance
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            shared_balance, "study_balance", lambda **options: results.append(study_balance(**options)) or results[0]
        )
        simcc.report(out=directory, quick=True)
    return directory / "report.html", *results


@pytest.fixture(scope="session")
def built_in_report(built_in_report_and_balance):
    return built_in_report_and_balance[0]


@pytest.fixture(scope="session")
def built_in_balance(built_in_report_and_balance):
    return built_in_report_and_balance[1]


@pytest.fixture(scope="session")
def special_names_report(tmp_path_factory, special_names_roster):
    directory = tmp_path_factory.mktemp("special-names")
    simcc.report(special_names_roster, directory, quick=True)
    return directory / "report.html"
