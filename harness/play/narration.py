"""A game in words. Everything is built as `Text`, so that players' names are never read as markup."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from harness.engine.story import RoundStory, Turn
from harness.game import moves, odds
from harness.game.cups import PACKED_FACES, count_matches, cup_of
from harness.game.notation import spell
from harness.play.grid import percent
from harness.support.text import plural

_LONGEST_NAME = 24


def seat_names(names: Sequence[str]) -> list[str]:
    """Short names, with the seat's number added to those that would be alike."""
    short = [name if len(name) <= _LONGEST_NAME else f"...{name[3 - _LONGEST_NAME :]}" for name in names]
    uses = Counter(short)
    return [f"{name} {seat}" if uses[name] > 1 else name for seat, name in enumerate(short)]


def _matches(dice: Sequence[int], face: int, palifico: bool) -> int:
    return int(count_matches(PACKED_FACES[cup_of(dice)], face, palifico))


class Narrator:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._width = max(map(len, names))

    def opening(self, rolls: Sequence[Sequence[int]], opener: int) -> Text:
        each = ", ".join(
            f"{name} {' then '.join(map(str, own))}" for name, own in zip(self.names, rolls, strict=True)
        )
        return Text(f"The highest roll opens: {each}. First to bid: {self.names[opener]}.")

    def heading(self, story: RoundStory) -> Iterator[Text]:
        yield Text(f"\nRound {story.number}: {plural(story.total, 'die', 'dice')}", "bold")
        if story.palifico:
            who = self.names[story.opener]
            yield Text(f"Palifico ({who}): aces are not wild, and the face cannot change.", "bold magenta")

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
            needed = moves.quantity_of(standing) - _matches(cup, face, story.palifico)
            chance_of, word = (
                (odds.p_exactly, "exact") if turn.move == moves.CALZA else (odds.p_at_least, "true")
            )
            chance = chance_of(needed, story.total - len(cup), moves.aces_count_for(face, story.palifico))
            line = self.turn(turn)
            line.pad_right(self._width + 24 - len(line))
            yield line.append(f" {percent(chance):>6} {word:5}  holding {' '.join(map(str, cup))}", "dim")

    def reveal(self, story: RoundStory) -> Iterator[Text]:
        """The lifted cups, with the dice that count in brackets, and what the call came to."""
        face = moves.face_of(story.turns[-2].move) if story.outcome else None
        yield Text("Cups up:")
        for name, cup in self._cups(story):
            dice = (
                (f"[{die}]", "bold cyan") if face and _matches([die], face, story.palifico) else f" {die} "
                for die in cup
            )
            yield Text.assemble(f"  {name:{self._width}}  ", *dice)
        if story.outcome:
            yield self._verdict(story, *story.outcome)

    def _verdict(self, story: RoundStory, matches: int, seat: int, change: int) -> Text:
        (bidder, standing), (_, call) = story.turns[-2:]
        if call == moves.DUDO:
            why = "the bid was false" if seat == bidder else "the bid was true"
        else:
            why = "calza was wrong" if change < 0 else "calza was right"
        left, name = len(story.cups[seat]) + change, self.names[seat]
        result = {
            -1: f"A die is lost by {name}",
            0: f"No gain for {name}, on a full cup",
            1: f"A die goes back to {name}",
        }
        remains = f" ({left} left)" if change and left else " (out)" if change else ""
        return Text(
            f"The count is {matches} against {spell(standing)}: {why}. {result[change]}{remains}.", "bold"
        )

    def _cups(self, story: RoundStory, *, with_empty: bool = False) -> Iterator[tuple[str, tuple[int, ...]]]:
        return ((name, cup) for name, cup in zip(self.names, story.cups, strict=True) if cup or with_empty)
