"""One team's run: sync, learn, plan, write."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from jira_effort_bot.job import outlook, plan, wording
from jira_effort_bot.job.deliver import deliver, describe
from jira_effort_bot.job.mirror import Mirror
from jira_effort_bot.job.plan import Need, Scene, Write
from jira_effort_bot.job.results import Outlook, Review, TeamRun
from jira_effort_bot.job.session import Session
from jira_effort_bot.job.sync import Depth, Synced, sync
from jira_effort_bot.model.results import MIN_CASES, RECORD_FEWEST, Suggestion
from jira_effort_bot.settings import Team
from jira_effort_bot.tickets import Sprint

ROUNDS = 3  # a ticket that changes under the plan is planned again, so many times at most


@dataclass
class TeamJob:
    session: Session
    team: Team
    report: TeamRun
    depth: Depth
    dry_run: bool

    def run(self) -> None:
        session, team, report = self.session, self.team, self.report
        with session.importing_model(team):
            mirror = session.mirror(team)
            synced = sync(mirror, session.board(team), self.depth)
        session.synced.add(team.board)
        report.swept, report.fetched, report.dropped = synced.swept, synced.fetched, synced.dropped
        report.tickets = len(mirror.tickets)
        if synced.swept:
            report.warnings += session.adopt_strays(team, mirror)

        # A look leaves the tickets that Jira refused to the next full run.
        done = set(mirror.shelf.stuck.all()) if self.depth.look else set()
        for round in range(ROUNDS):
            scene, writes = self._plan(mirror, synced, done, first_round=round == 0)
            room = team.max_writes - report.written - report.failed
            report.deferred = max(len(writes) - room, 0)
            writes = writes[:room]
            if self.dry_run:
                report.steps += [describe(scene, write) for write in writes]
                break
            stale = deliver(mirror, scene, writes, report, last_try=round == ROUNDS - 1)
            done |= {write.ticket for write in writes} - stale
            if not stale:
                break
        if report.deferred:
            report.warnings.append(
                f"{wording.count(report.deferred, 'ticket')} deferred to the next run: "
                f"`max_writes` is {team.max_writes}."
            )

    def _plan(
        self, mirror: Mirror, synced: Synced, done: Collection[int], *, first_round: bool
    ) -> tuple[Scene, list[Write]]:
        session, team, shelf = self.session, self.team, mirror.shelf
        scene = session.scene(team, mirror, synced.open_sprints)
        needs = [n for n in plan.find_needs(scene) if n.case.id not in done]
        passed = synced.unlisted | session.owned_elsewhere(team, [n.case.id for n in needs])
        needs = [need for need in needs if need.case.id not in passed]
        if first_round and (needs or synced.swept) and not self.depth.look:
            changed, warnings = session.refresh_profiles(team, mirror)
            self.report.warnings += warnings
            if changed:
                scene = session.scene(team, mirror, synced.open_sprints)
                cases = {case.id: case for found in scene.sprints.values() for case in found}
                needs = [Need(need.sprint, cases[need.case.id]) for need in needs]

        review = outlook.review(scene)
        if review != shelf.review.get():
            shelf.review.set(review)
        made = shelf.outlook.get() or Outlook()
        suggestions: dict[int, Suggestion] = {}
        footers: dict[Sprint, tuple[str, ...]] = {}
        basis = outlook.outlook_basis(scene)
        if needs or made.basis != basis:
            made, suggestions, footers = self._predict(scene, review, needs, basis)
            shelf.outlook.set(made)
        if first_round:
            self._note(scene, made)

        answered = [(n, suggestions[n.case.id]) for n in needs if n.case.id in suggestions]
        writes = {w.ticket: w for w in plan.upkeep_writes(scene) if w.ticket not in done}
        if team.suggest != "never":
            for need, suggestion in answered:
                write = plan.suggestion_write(scene, need, suggestion, footers[need.sprint])
                writes[write.ticket] = write
        elif not self.dry_run:
            mirror.keep_firsts(
                {n.case.id: plan.first_suggestion(scene, n.case, s) for n, s in answered}
            )
        stuck = shelf.stuck.all()
        if first_round and not self.depth.look and not self.dry_run:
            shelf.stuck.remove(stuck.keys() - writes.keys())
        # Under the cap, privacy comes first, and tickets that failed before come last.
        return scene, sorted(writes.values(), key=lambda w: (w.ticket in stuck, not w.uncite))

    def _predict(
        self, scene: Scene, review: Review, needs: list[Need], basis: str
    ) -> tuple[Outlook, dict[int, Suggestion], dict[Sprint, tuple[str, ...]]]:
        session, team = self.session, self.team
        if not scene.sprints:
            return Outlook(basis=basis), {}, {}
        model = session.model(scene)
        record = review.track_record
        commenting = needs and team.comments and team.suggest != "never"
        if commenting and (record is None or record.tickets < RECORD_FEWEST):
            record = model.replayed() or record
        zone = ZoneInfo(session.settings.timezone)
        today = datetime.fromtimestamp(session.client.now(), zone).date()
        suggestions: dict[int, Suggestion] = {}
        footers, sprints = {}, []
        for sprint, cases in scene.sprints.items():
            answers = model.predict(cases)
            suggestions |= {case.id: s for case, s in zip(cases, answers, strict=True) if s}
            forecast = model.forecast(cases, answers)
            footers[sprint] = wording.footer(sprint.name, today, forecast, record, team.target)
            sprints.append(outlook.planned_sprint(sprint, cases, suggestions, forecast))
        made = Outlook(basis=basis, sprints=sprints, held_back=model.held_back)
        session.keep_model(team, model)
        return made, suggestions, footers

    def _note(self, scene: Scene, made: Outlook) -> None:
        report, team = self.report, self.team
        tickets = [scene.cases.by_id[c.id] for cases in scene.sprints.values() for c in cases]
        report.cases = len(scene.cases.finished())
        report.planned = sum(ticket.status != "done" for ticket in tickets)
        if report.cases < MIN_CASES:
            outcome = wording.OUTCOMES[team.target]
            report.notes.append(
                f"No suggestions yet: they need {MIN_CASES} finished tickets with {outcome} in "
                f"closed sprints, and the board has {report.cases}."
            )
        elif made.held_back:
            report.notes.append(f"No suggestions: {made.held_back}")
        if team.suggest == "never":
            report.notes.append('`suggest` is "never": suggestions are scored, but not written.')
        elif unmapped := {t.project for t in tickets if "output" not in scene.fields(t.project)}:
            report.warnings.append(
                f"`fields.output` names no field for project {', '.join(sorted(unmapped))}, "
                "so its tickets get no suggestion."
            )
