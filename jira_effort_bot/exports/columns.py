"""Which of an export's columns hold which field."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from jira_effort_bot.errors import InputError
from jira_effort_bot.exports.words import fold, folded

# Each field's headers, the English one first. Where a file has several, the earliest here wins.
HEADERS = {
    "key": """Issue key, Work item key, Clave de incidencia, Chave da item, Chave do item,
        Clé de ticket, Vorgangsschlüssel, Ключ проблемы, Ключ задачи, Klucz zgłoszenia, 이슈 키,
        Key, Clave, Chave, Clé, Schlüssel, Ключ, Klucz""",
    "id": """Issue id, Work item id, ID de la incidencia, ID da item, ID do item, ID de ticket,
        Vorgangs-ID, Идентификатор проблемы, Идентификатор задачи, Id. zgłoszenia, 이슈 ID""",
    "summary": "Summary, Resumen, Resumo, Résumé, Zusammenfassung, Тема, Podsumowanie, 요약",
    "description": "Description, Descripción, Descrição, Beschreibung, Описание, Opis, 설명",
    "type": """Issue Type, Work type, Tipo de Incidencia, Tipo de item, Type de ticket,
        Vorgangstyp, Тип задачи, Typ zgłoszenia, 이슈 유형, Type""",
    "project": """Project key, Space key, Clave del proyecto, Chave do projeto, Clé de projet,
        Projektschlüssel, Ключ проекта, Klucz projektu, 프로젝트 키""",
    "status": "Status, Estado, État, Статус, 상태",
    "status_category": """Status Category, Categoría de estado, Categoria do status,
        Catégorie d'état, Statuskategorie, Категория статуса, Kategoria statusu, 상태 범주""",
    "resolution": "Resolution, Resolución, Resolução, Lösung, Решение, Rozwiązanie, 해결",
    "priority": """Priority, Prioridad, Prioridade, Priorité, Priorität, Приоритет, Priorytet,
        우선 순위""",
    "assignee": """Assignee, Persona asignada, Responsável, Personne assignée, Zugewiesene Person,
        Исполнитель, Osoba przypisana, 담당자, Responsable, Bearbeiter""",
    "assignee_id": """Assignee Id, ID de la persona asignada, ID do responsável,
        ID de la personne assignée, ID der zugewiesenen Person, 담당자 ID""",
    "reporter": """Reporter, Informador, Relator, Rapporteur, Autor, Автор, Osoba zgłaszająca,
        Zgłaszający, 보고자""",
    "created": "Created, Creada, Criado, Création, Erstellt, Создано, Utworzono, 만듦, Creado",
    # Jira's Russian header ends in a Latin o.
    "updated": """Updated, Actualizada, Atualizado(a), Atualizado, Mise à jour, Aktualisiert,
        Обновленo, Обновлено, Zaktualizowano, 업데이트""",
    "resolved": """Resolved, Resuelta, Resolvido, Résolu, Résolue, Erledigt, Дата решения,
        Rozwiązane, 해결됨, Resuelto, Resolution date""",
    "estimate": """Original estimate, Estimación original, Estimativa original,
        Estimation originale, Ursprüngliche Schätzung, Первоначальная оценка,
        Pierwotne oszacowanie, 최초 추정치""",
    "spent": """Time Spent, Tiempo Trabajado, Tiempo empleado, Tempo gasto, Temps consacré,
        Benötigte Zeit, Затраченное время, Czas poświęcony, 사용한 시간""",
    "estimate_total": """Σ Original Estimate, Σ Estimación original, Σ da Estimativa Original,
        Σ de Estimativa Original, Σ Estimativa original, Σ Estimation originale,
        Σ Ursprüngliche Schätzung, Суммарная первоначальная оценка, Σ Pierwotne oszacowanie,
        최초 추정치의 합""",
    "spent_total": """Σ Time Spent, Σ Tiempo empleado, Σ Tiempo Trabajado, Σ de Tempo Gasto,
        Σ Tempo gasto, Σ Temps consacré, Σ Benötigte Zeit, Суммарное затраченое время,
        Суммарное затраченное время, Σ Czas poświęcony, 할애한 시간의 합""",
    "log_work": """Log Work, Registrar Horas de Trabajo, Journal de travail, Arbeit protokollieren,
        Сделать запись о работе""",
    "points": """Story Points, Puntos de Historia, Pontos de história, Points d'histoire,
        Story-Punkte, 스토리 포인트, Story point estimate, Estimación de puntos de historia""",
    "sprints": "Sprint, Sprints, Спринт, 스프린트",
    "components": """Components, Component, Componentes, Componente(s), Composants, Komponenten,
        Komponente(n), Компоненты, Komponenty, 컴포넌트, 구성 요소""",
    "labels": """Labels, Label, Etiquetas, Rótulos, Étiquettes, Stichwörter, Метки, Etykiety,
        레이블""",
    "parent_id": "Parent id, ID principal, ID do pai, ID parent, Übergeordnete ID",
    "parent": "Parent, Principal, Pai, Übergeordnet, 상위 항목",
    "parent_key": "Parent key",
    "epic": "Epic Link, Enlace de épica, Link do épico, Lien d'épopée, Epic-Verknüpfung",
    "security": """Security Level, Nivel de seguridad, Nível de segurança, Niveau de sécurité,
        Sicherheitsstufe, Уровень безопасности, Poziom bezpieczeństwa, 보안 수준, 보안 등급""",
    "area": "",
    "activity": "",
}
# Only these are looked for among custom fields, where "Status" or "Resolution" is something else.
_CUSTOM_FIELDS = ("points", "sprints", "epic")
_CUSTOM_PREFIXES = folded("""Custom field, Campo personalizado, Champs personnalisés,
    Benutzerdefinierte Felder, Benutzerdefiniertes Feld, Пользовательское поле,
    Pole niestandardowe, 사용자정의 필드""")
# What a spreadsheet makes of Σ when it takes the file for another encoding, or cannot save it.
_SIGMA = re.compile(r"^(?:∑|Œ£|Î£|ÎŁ|ОЈ|S|[?_\ufffd]+)\s+")
# What tools add to tell repeated headers apart.
_REPEAT = re.compile(r"[\s._]*(?:\d+|\(\d+\))$")
_LONGEST_HEADER = 300
_KNOWN = {
    name: (field, rank)
    for field, names in HEADERS.items()
    for rank, name in enumerate(folded(names))
    if name
}

Choices = Sequence[tuple[str, str]]  # a field and the header that holds it


def title(field: str) -> str:
    """The field's English header."""
    return HEADERS[field].partition(",")[0] or field


def parse_choice(text: str) -> tuple[str, str]:
    """FIELD=HEADER. The field may go by its header in Jira, and may come second."""
    fields = {name: field for name, (field, _) in _KNOWN.items()} | {fold(f): f for f in HEADERS}
    for name, header in (text.partition("=")[::2], text.rpartition("=")[::-2]):
        if fold(name) in fields and header.strip():
            return fields[fold(name)], header.strip()
    raise InputError(
        f'--column "{text}" is not FIELD=HEADER with a known field. '
        f"The fields are: {', '.join(HEADERS)}."
    )


def is_called(header: str, name: str) -> bool:
    """Whether `name` is that header, or the name of the custom field in it."""
    forms = (header, _REPEAT.sub("", header[:_LONGEST_HEADER]))
    names = {fold(text) or text for form in forms for text in (form, _custom_name(form))}
    return (fold(name) or name) in names


def find_columns(header: Sequence[str], choices: Choices) -> dict[str, list[int]]:
    """Each field's columns, the most trusted first."""
    chosen: dict[str, list[int]] = {}
    for field, name in choices:
        if indexes := [i for i, cell in enumerate(header) if is_called(cell.strip(), name)]:
            chosen.setdefault(field, []).extend(indexes)
    taken = {index for field in chosen.keys() - {"area", "activity"} for index in chosen[field]}
    found: dict[str, list[int]] = {}
    matches = ((match, i) for i, cell in enumerate(header) if (match := _recognise(cell.strip())))
    for (field, *_), index in sorted(matches):
        if index not in taken:
            found.setdefault(field, []).append(index)
    merged = found | chosen
    return {field: merged[field] for field in HEADERS if field in merged}


def _recognise(header: str) -> tuple[str, int, bool] | None:
    """Its field, its rank among that field's headers, and whether it is numbered as a repeat."""
    if len(header) > _LONGEST_HEADER:
        return None
    plain = _REPEAT.sub("", header)
    custom = _custom_name(plain)
    match = _KNOWN.get(fold(custom or _SIGMA.sub("Σ ", plain)))
    if not match or (custom and match[0] not in _CUSTOM_FIELDS):
        return None
    return *match, plain != header


def _custom_name(header: str) -> str:
    prefix, _, rest = normalize("NFKC", header).partition("(")
    return rest.removesuffix(")") if rest and fold(prefix) in _CUSTOM_PREFIXES else ""
