"""The odds of every bid, from one player's seat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from harness.bots.showing import narrow_view
from harness.bots.threshold import LEVELS
from harness.game import moves
from harness.game.cups import cup_of
from harness.game.notation import read_bid, read_cup, spell
from harness.game.position import allows_palifico
from harness.game.rules import MAX_SEATS, Rules, RulesLike, read_rules
from harness.game.switches import switches_of
from harness.support.errors import InputError
from harness.support.text import check_range


@dataclass(frozen=True)
class Odds:
    cup: tuple[int, ...]
    unseen: int
    palifico: bool
    standing: tuple[int, int] | None  # Quantity and face.
    true: float | None  # The standing bid's chance of being true, and of being exact.
    exact: float | None
    raises: dict[tuple[int, int], float]  # Each legal raise's chance of being true.
    levels: dict[str, str]  # What each level would do.

    @classmethod
    def of(
        cls,
        rules: Rules,
        cup: tuple[int, ...],
        unseen: int,
        standing: int,
        palifico: bool,
        calza_allowed: bool,
    ) -> Self:
        view = narrow_view(rules, cup_of(cup), unseen, standing, palifico, calza_allowed)
        bid = (view.quantity, view.face) if view.can_dudo else None
        raises = {each: view.p_true(*each) for each in view.raises()}
        levels = {name: spell(bot.decide(view)) for name, bot in LEVELS.items()}
        return cls(
            cup, unseen, palifico, bid, bid and view.p_true(*bid), bid and view.p_exact(*bid), raises, levels
        )

    @property
    def total(self) -> int:
        return len(self.cup) + self.unseen

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        standing = self.standing and dict(zip(("quantity", "face"), self.standing, strict=True))
        return {
            "cup": list(self.cup),
            "unseen": self.unseen,
            "palifico": self.palifico,
            "standing": standing and standing | {"true": self.true, "exact": self.exact},
            "raises": [
                {"quantity": quantity, "face": face, "true": true}
                for (quantity, face), true in self.raises.items()
            ],
            "levels": self.levels,
        }


def odds(
    cup: str | Sequence[int],
    unseen: int,
    bid: str | tuple[int, int] | int | None = None,
    *,
    palifico: bool = False,
    rules: RulesLike = "perudo",
    dice: int | None = None,
    heads_up: bool = False,
) -> Odds:
    """The exact odds for someone who holds `cup`. `heads_up` says that two players are left.

    The standing bid is text, a quantity and a face, or a move from `harness.bid`.
    """
    rules, held = read_rules(rules, dice), read_cup(cup if isinstance(cup, str) else ",".join(map(str, cup)))
    if len(held) > rules.dice:
        raise InputError(f"the cup has {len(held)} dice, and players start with {rules.dice}. Raise --dice.")
    unseen = check_range("unseen", unseen, 1, rules.dice * (1 if heads_up else MAX_SEATS - 1))
    players = 2 if heads_up or unseen == 1 else 3
    if palifico and not allows_palifico(switches_of(rules), players):
        raise InputError(f"{rules.name} rules have no palifico round here. Leave out --palifico.")
    bid = spell(bid) if isinstance(bid, int) else "x".join(map(str, bid)) if isinstance(bid, tuple) else bid
    standing = moves.NO_BID if bid is None else read_bid(bid)
    if moves.quantity_of(standing) > len(held) + unseen:
        raise InputError(f"nobody can bid {spell(standing)} with {len(held) + unseen} dice on the table.")
    return Odds.of(
        rules,
        held,
        unseen,
        standing,
        palifico,
        moves.round_allows_calza(switches_of(rules), palifico, players),
    )
