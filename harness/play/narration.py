"""A game in words. Everything is built as `Text`, so that players' names are never read as markup."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from harness.game import moves, odds
from harness.game.cups import PACKED_FACES, count_matches, cup_of
from harness.game.notation import spell
from harness.game.objections import house_rule_texts
from harness.game.rules import Rules
from harness.game.story import Outcome, RoundStory, Turn
from harness.game.switches import switches_of
from harness.play.grid import percent
from harness.support.text import plural

HIDDEN = 0  # A die that a log does not show.
_LONGEST_NAME = 24


def hides_dice(story: RoundStory) -> bool:
    return any(HIDDEN in cup for cup in story.cups)


def seat_names(names: Sequence[str]) -> list[str]:
    """Short names, with the seat's number added to those that would be alike."""
    short = [name if len(name) <= _LONGEST_NAME else f"...{name[3 - _LONGEST_NAME :]}" for name in names]
    uses = Counter(short)
    return [f"{name} {seat}" if uses[name] > 1 else name for seat, name in enumerate(short)]


class Narrator:
    def __init__(self, rules: Rules, names: Sequence[str]) -> None:
        self.names = names
        self._rules, self._rule_texts = switches_of(rules), house_rule_texts(rules)
        self._width = max(map(len, names))

    def house_rules(self) -> Iterator[Text]:
        return (Text(f"House rule: {text}", "magenta") for text in self._rule_texts.values())

    def opening(self, rolls: Sequence[Sequence[int]], opener: int) -> Text:
        each = ", ".join(
            f"{name} {' then '.join(map(str, own))}" for name, own in zip(self.names, rolls, strict=True)
        )
        return Text(f"The highest roll opens: {each}. First to bid: {self.names[opener]}.")

    def heading(self, story: RoundStory) -> Iterator[Text]:
        yield Text(f"\nRound {story.number}: {plural(story.total, 'die', 'dice')}", "bold")
        if story.palifico:
            who, is_locked = self.names[story.opener], self._rules.palifico_face_locked
            face = "the face cannot change" if is_locked else "only a player with one die may change the face"
            yield Text(f"Palifico ({who}): aces are not wild, and {face}.", "bold magenta")

    def dice_counts(self, story: RoundStory) -> Text:
        return Text(
            "Dice: "
            + ", ".join(f"{name} {len(cup) or 'out'}" for name, cup in self._cups(story, with_empty=True))
        )

    def turn(self, turn: Turn) -> Text:
        return Text.assemble(
            f"  {self.names[turn.seat]:{self._width}}  ",
            (spell(turn.move), "" if moves.is_bid(turn.move) else "bold"),
        )

    def turns_with_odds(self, story: RoundStory) -> Iterator[Text]:
        """Each move beside the mover's cup, and the odds that this cup gave the bid made or called."""
        standing = moves.NO_BID
        for turn in story.turns:
            standing = turn.move if moves.is_bid(turn.move) else standing
            cup, face = story.cups[turn.seat], moves.face_of(standing)
            needed = moves.quantity_of(standing) - self._matches(cup, face, story.palifico)
            chance_of, word = (
                (odds.p_exactly, "exact") if turn.move == moves.CALZA else (odds.p_at_least, "true")
            )
            wild = moves.aces_count_for(self._rules, face, story.palifico)
            chance = chance_of(needed, story.total - len(cup), wild)
            line = self.turn(turn)
            line.pad_right(self._width + 24 - len(line))
            yield line.append(f" {percent(chance):>6} {word:5}  holding {' '.join(map(str, cup))}", "dim")

    def reveal(self, story: RoundStory) -> Iterator[Text]:
        """The lifted cups, with the dice that count in brackets, and what the call came to."""
        face = moves.face_of(story.turns[-2].move) if story.outcome else None
        yield Text("Cups up:")
        for name, cup in self._cups(story):
            dice = (
                (f"[{die}]", "bold cyan")
                if face and die and self._matches([die], face, story.palifico)
                else f" {die or '?'} "
                for die in cup
            )
            yield Text.assemble(f"  {name:{self._width}}  ", *dice)
        if story.outcome:
            yield from self._verdict(story, story.outcome)

    def _matches(self, dice: Sequence[int], face: int, palifico: bool) -> int:
        return int(count_matches(self._rules, int(PACKED_FACES[cup_of(dice)]), face, palifico))

    def _verdict(self, story: RoundStory, outcome: Outcome) -> Iterator[Text]:
        (bidder, standing), (caller, call) = story.turns[-2:]
        if call == moves.DUDO:
            why, switch = f"the bid was {'false' if outcome.settled_on == bidder else 'true'}", "loss"
        else:
            why, switch = (
                ("calza was right", "calza_reward") if outcome.change >= 0 else ("calza was wrong", "")
            )
            seats_on = [(bidder + step) % len(story.cups) for step in range(1, len(story.cups))]
            if caller != next(seat for seat in seats_on if story.cups[seat]):
                why = why.replace("calza", "calza, called out of turn,")
        results = [self._result(story, seat, change) for seat, change in enumerate(outcome.changes) if change]
        result = " ".join(results) or f"No gain for {self.names[caller]}, on a full cup."
        count = "hidden" if hides_dice(story) else outcome.matches
        yield Text(f"The count is {count} against {spell(standing)}: {why}. {result}", "bold")
        if switch in self._rule_texts:
            yield Text(f"House rule: {self._rule_texts[switch]}", "dim")

    def _result(self, story: RoundStory, seat: int, change: int) -> str:
        what = {1: "A die goes back to", -1: "A die is lost by"}.get(change, f"{-change} dice are lost by")
        left = len(story.cups[seat]) + change
        return f"{what} {self.names[seat]} ({f'{left} left' if left else 'out'})."

    def _cups(self, story: RoundStory, *, with_empty: bool = False) -> Iterator[tuple[str, tuple[int, ...]]]:
        return ((name, cup) for name, cup in zip(self.names, story.cups, strict=True) if cup or with_empty)
