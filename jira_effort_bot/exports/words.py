"""What Jira calls its statuses, issue types and resolutions, in the languages that we read."""

import unicodedata
from functools import lru_cache

from jira_effort_bot.tickets import Level, Status


@lru_cache(maxsize=8192)
def fold(name: str) -> str:
    """A name without its letter case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def folded(names: str) -> list[str]:
    """The folded forms of a comma-separated list."""
    return [fold(name) for name in names.split(",")]


_STATUSES: dict[Status, str] = {
    "todo": """To Do, Open, New, Backlog, Reopened, Selected for Development,
        Por hacer, Tareas por hacer, Abierta, Abierto, Reabierta, Reabierto, Nuevo,
        Itens Pendentes, Tarefas pendentes, A fazer, Aberto, Aberta, Reaberto, Novo,
        À faire, Ouvert, Ouverte, Rouvert, Rouverte, Nouveau,
        Zu erledigen, Aufgaben, Offen, Neu, Erneut geöffnet,
        К выполнению, Сделать, Открыт, Открыта, Открытый, Переоткрыт,
        Do zrobienia, Otwarte, Otwarty, Ponownie otwarte, 해야 할 일, 할 일, 열기, 다시 열림""",
    "doing": """In Progress, Indeterminate, Doing, In Review, En curso, En progreso, En revisión,
        Em andamento, Em progresso, Em análise, En cours, Revue en cours, In Arbeit,
        In Bearbeitung, Wird ausgeführt, В работе, В процессе, W toku, W trakcie, 진행 중""",
    "done": """Done, Closed, Resolved, Complete, Completed, Finished,
        Listo, Hecho, Finalizada, Finalizado, Cerrada, Cerrado, Resuelta, Resuelto,
        Itens concluídos, Concluído, Concluída, Feito, Fechada, Fechado, Resolvido,
        Terminé, Terminée, Terminé(e), Fini, Fermé, Fermée, Résolu, Résolue,
        Fertig, Erledigt, Geschlossen, Gelöst, Готово, Выполнено, Закрыт, Закрыта, Решен, Решено,
        Gotowe, Zrobione, Zamknięte, Rozwiązane, 완료, 종료, 닫힘, 해결됨""",
}
_TYPES: dict[Level, str] = {
    "epic": "Epic, Initiative, Épica, Épico, Epopée, Epos, Эпик, Epik, Epika, 에픽, 큰틀",
    "standard": """Story, User Story, Task, Bug, Improvement, New Feature,
        Historia, Tarea, Error, Mejora, Tarefa, Melhoria, Récit, Tâche, Bogue, Amélioration,
        Aufgabe, Fehler, Verbesserung, История, Задача, Ошибка, Баг, Улучшение,
        Historyjka, Zadanie, Błąd, 스토리, 작업, 버그""",
    "subtask": """Sub-task, Subtarea, Subtarefa, Sous-tâche, Unteraufgabe, Подзадача,
        Podzadanie, 하위 작업, 부작업""",
}
# By the English names in the default of the setting `dropped_resolutions`.
_DROPPED = {
    "Won't Do": """No se hará, No se realizará, Não será feito, Não vai ser feito, Ne sera pas fait,
        Ne sera pas traité, Ne pas faire, Wird nicht gemacht, Wird nicht erledigt,
        Не будет выполнено, Не будет сделано, Nie do zrobienia, Nie zostanie zrobione,
        하지 않음, 수행하지 않음""",
    "Won't Fix": """No se corregirá, No se solucionará, No se arreglará, Não será corrigido,
        Não será resolvido, Ne sera pas corrigé, Ne pas corriger, Wird nicht behoben,
        Не будет исправлено, Не может быть исправлен, Nie do naprawienia,
        Nie zostanie naprawione, 수정하지 않음""",
    "Duplicate": """Duplicado, Duplicada, Duplicar, Duplicata, Doublon, Dupliquer, Dupliqué,
        Duplikat, Дубликат, 중복, 복제""",
    "Cannot Reproduce": """No se puede reproducir, No reproducible, Não é possível reproduzir,
        Não pode ser reproduzido, Impossible à reproduire, Impossible de reproduire,
        Non reproductible, Nicht reproduzierbar, Kann nicht reproduziert werden,
        Не воспроизводится, Не удается воспроизвести, Nie można odtworzyć, Nie można powtórzyć,
        재현 불가, 재현할 수 없음""",
    "Works as Designed": """Funciona según lo diseñado, Funciona como projetado,
        Работает как задумано""",
    "Invalid": "Inválido, Inválida, No válido, Invalide, Ungültig, Nieprawidłowe, 유효하지 않음",
    "Deferred": "Aplazado, Adiado, Reporté, Zurückgestellt, Отложено, Odroczone, 연기됨",
    "Obsolete": "Obsoleto, Obsoleta, Veraltet, Устарело, Nieaktualne",
    "Declined": "Recusado, Refusé, Refusée, 거절됨",
    "Rejected": """Rechazado, Rechazada, Rejeitado, Rejeté, Rejetée, Abgelehnt, Отклонено,
        Odrzucone, Odrzucono, 거부됨""",
}

STATUSES = {name: status for status, names in _STATUSES.items() for name in folded(names)}
LEVELS = {name: level for level, names in _TYPES.items() for name in folded(names)}
DROPPED = {
    name: english for english, names in _DROPPED.items() for name in folded(f"{english},{names}")
}
UNRESOLVED = frozenset(
    folded("""Unresolved, Sin resolver, No resuelta, Não resolvido, Não resolvido(s), Non résolu,
        Non résolue, Non résolu(e), Nicht erledigt, Ungelöst, Не решен, Не решено, Нет решения,
        Nierozwiązane, Nierozwiązany, 미해결, 해결되지 않음""")
)
UNASSIGNED = frozenset(
    folded("""Unassigned, Sin asignar, Não atribuído, Non assigné, Non attribué,
        Nicht zugewiesen, Не назначено, Не назначен, Nieprzypisane, 할당되지 않음""")
)
# What people and tools type into a cell that has no value.
BLANKS = frozenset(("", "-", "--", "–", "—", "?", "n/a", "#n/a", "na", "nan", "null", "none"))
