import csv

import pytest

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.columns import HEADERS, find_columns, parse_choice
from jira_effort_bot.exports.reader import read_exports
from jira_effort_bot.exports.words import folded

CLASSIC, MANAGED = "Custom field (Story Points)", "Custom field (Story point estimate)"
# Key; summary; created; resolved; original estimate; time spent; points; status; type.
LANGUAGES = {
    "es": "Clave de incidencia;Resumen;Creada;Resuelta;Estimación original;Tiempo Trabajado;"
    "Campo personalizado (Puntos de Historia);Estado=Listo;Tipo de Incidencia=Subtarea;dic",
    "pt": "Chave;Resumo;Criado;Resolvido;Estimativa original;Tempo gasto;"
    "Campo personalizado (Story Points);Categoria do status=Itens concluídos;"
    "Tipo de item=Subtarefa;dez",
    "fr": "Clé de ticket;Résumé;Création;Résolue;Estimation originale;Temps consacré;"
    "Champs personnalisés (Story Points);État=Terminé(e);Type de ticket=Sous-tâche;déc.",
    "de": "Vorgangsschlüssel;Zusammenfassung;Erstellt;Erledigt;Ursprüngliche Schätzung;"
    "Benötigte Zeit;Benutzerdefinierte Felder (Story Points);Status=Fertig;"
    "Vorgangstyp=Unteraufgabe;Dez",
    "ru": "Ключ проблемы;Тема;Создано;Дата решения;Первоначальная оценка;Затраченное время;"
    "Пользовательское поле (Story Points);Статус=Готово;Тип задачи=Подзадача;дек",
    "pl": "Klucz zgłoszenia;Podsumowanie;Utworzono;Rozwiązane;Pierwotne oszacowanie;"
    "Czas poświęcony;Pole niestandardowe (Story Points);Status=Gotowe;"
    "Typ zgłoszenia=Podzadanie;gru",
    "ko": "이슈 키;요약;만듦;해결됨;최초 추정치;사용한 시간;사용자정의 필드 (Story Points);"
    "상태=완료;이슈 유형=하위 작업;12월",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_languages(write, language):
    *headers, status, kind, month = LANGUAGES[language].split(";")
    values = ["PAY-1", "Refund", f"04/{month}/25 5:58", f"05/{month}/25 5:58", 7200, 28800, "5.0"]
    row = dict([*zip(headers, values, strict=True), status.split("="), kind.split("=")])
    (t,) = read_exports([write(row, defaults=False)]).history.tickets
    assert (t.key, t.summary, t.created, t.resolved) == ("PAY-1", "Refund", 1764827880, 1764914280)
    assert (t.estimate, t.spent, t.points, t.status, t.level) == (2, 8, 5, "done", "subtask")


def test_every_header_seen_in_real_exports(shared):
    fields = {"sum of time spent": "spent_total", "original estimate": "estimate"}
    fields |= {"time spent": "spent", "sprint": "sprints"}
    with (shared / "jira" / "export-headers.csv").open(encoding="utf-8") as file:
        rows = {name: list(filter(None, headers)) for name, *headers in csv.reader(file)}
    for prefix in rows.pop("custom-field prefix"):
        assert find_columns([f"{prefix} (Story Points)"], ()) == {"points": [0]}
    del rows["field"], rows["comment"]
    for name, headers in rows.items():
        field = fields.get(name, name.replace(" ", "_"))
        assert [find_columns([header], ()) for header in headers] == [{field: [0]}] * len(headers)


def test_no_header_stands_for_two_fields():
    names = [name for headers in HEADERS.values() for name in set(folded(headers)) if name]
    assert len(names) == len(set(names))


def test_look_alikes_are_passed_over():
    custom = ["Original story points", "Epic Story Points", "Story Points (QA)", "Status", "Time"]
    others = ["Time", "Work Ratio", "Remaining Estimate", "Parent summary", "Comment"]
    assert find_columns([*(f"Custom field ({name})" for name in custom), *others], ()) == {}


def test_either_points_column_will_do(read):
    export = read(
        {MANAGED: "2.0", CLASSIC: ""}, {CLASSIC: "0.0"}, {MANAGED: "3", CLASSIC: "3.0"}, {}
    )
    assert [ticket.points for ticket in export.history.tickets] == [2, 0, 3, None]
    assert export.files[0].warnings == []


def test_points_columns_that_disagree(read):
    row = {MANAGED: "2.0", CLASSIC: "8.0"}
    assert read(row).history.tickets[0].points == 8
    assert "--column" in read(row).warnings[0]
    assert read(row, columns=[("points", "story point estimate")]).history.tickets[0].points == 2


@pytest.mark.parametrize(
    "lists",
    [
        {"Labels": ["web", "api", ""], "Component/s": ["UI", ""]},
        {"Labels": "web", "Labels_1": "api", "Labels.2": "", "Components": "UI"},
    ],
)
def test_repeated_headers(tickets, lists):
    (ticket,) = tickets(lists)
    assert (ticket.labels, ticket.components) == (("api", "web"), ("UI",))


def test_log_work_stands_in_for_time_spent(tickets):
    entries = [";03/May/22 9:47 PM;ug:1f;72000", "a; b;04/May/22 9:00 AM;ann;1800", ""]
    assert [t.spent for t in tickets({"Log Work": entries}, {})] == [20.5, None]
    assert tickets({"Log Work": entries, "Time Spent": "3600"})[0].spent == 1


def test_a_sum_that_lost_its_sigma_is_not_own_time(read):
    export = read({"Time Spent": ["", "7200"]})
    assert export.history.tickets[0].spent is None
    assert "only the first" in export.warnings[0]


def test_chosen_columns(tickets):
    row = {"Took": "2,5", "Custom field (Module)": "Billing", "Kind": "Test", "Time Spent": "60"}
    choices = ["time spent=Took", "Module=area", "activity = kind"]
    (ticket,) = tickets(row, columns=list(map(parse_choice, choices)), time_unit="hours")
    assert (ticket.spent, ticket.area, ticket.activity) == (2.5, "Billing", "Test")


def test_wrong_choices(read):
    with pytest.raises(InputError, match="The fields are: key, id"):
        parse_choice("size=Large")
    with pytest.raises(InputError, match='no file has a column called "Size"'):
        read({}, columns=[("points", "Size")])


def test_time_in_another_unit_is_not_taken_for_seconds(read):
    with pytest.raises(InputError, match="--time-unit"):
        read({"Time Spent": "8"})
    assert "--time-unit" in read({"Time Spent": "90"}).warnings[0]
    assert read({"Time Spent": "90"}, time_unit="minutes").history.tickets[0].spent == 1.5


def test_missing_effort_columns_are_named(read):
    (warning,) = read({"Status": "To Do"}).warnings
    assert "Time Spent" in warning and "Story Points" in warning and "--column" in warning
