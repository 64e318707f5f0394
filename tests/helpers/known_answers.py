"""Exact results from a separate program: fixed seats clockwise, averaged over the first opener."""

from typing import NamedTuple


class Known(NamedTuple):
    rules: str
    dice: int
    bots: str
    win_rates: list[float]
    rounds_per_game: float
    bids_per_round: float
    exact_share_of_dudos: float

    @property
    def table(self):
        return {"bots": self.bots.split(), "rules": self.rules, "dice": self.dice, "seating": "fixed"}

    @property
    def pace(self):
        return {name: getattr(self, name) for name in self._fields[-3:]}

    @property
    def is_quick_to_solve(self):
        return len(self.win_rates) <= 3 or self.dice <= 2

    def __str__(self):
        return f"{self.rules}-{self.dice}-{self.bots.replace(' ', '-')}"


KNOWN = [
    Known("perudo", 5, "steady jumpy jumpy jumpy",
          [0.286044256, 0.201551394, 0.221663483, 0.290740867],
          20.907654, 2.773146, 0.315102),
    Known("perudo", 5, "steady steady steady steady",
          [0.25, 0.25, 0.25, 0.25],
          21.208557, 3.10579, 0.272468),
    Known("perudo", 5, "steady patient patient patient",
          [0.237268361, 0.298844856, 0.291073514, 0.172813269],
          21.151185, 3.437934, 0.243042),
    Known("perudo", 5, "jumpy jumpy jumpy jumpy",
          [0.25, 0.25, 0.25, 0.25],
          20.835191, 2.679965, 0.327507),
    Known("perudo", 5, "patient patient patient patient",
          [0.25, 0.25, 0.25, 0.25],
          21.19187, 3.581596, 0.229838),
    Known("perudo", 5, "jumpy patient",
          [0.467347027, 0.532652973],
          9.335703, 1.796806, 0.504288),
    Known("perudo", 5, "jumpy steady patient",
          [0.249094581, 0.44292231, 0.307983109],
          15.533971, 2.468133, 0.344339),
    Known("perudo", 1, "jumpy patient",
          [0.5, 0.5],
          1.0, 3.25, 0.305556),
    Known("perudo", 2, "jumpy steady patient steady",
          [0.235638427, 0.331770347, 0.222572634, 0.210018592],
          8.335954, 2.383255, 0.401742),
    Known("classic", 5, "jumpy steady patient",
          [0.229244542, 0.468640466, 0.302114992],
          12.291254, 3.242392, 0.314371),
    Known("strict", 5, "jumpy steady patient",
          [0.239781851, 0.453486428, 0.306731721],
          13.078557, 2.986343, 0.310477),
    Known("classic", 2, "jumpy steady patient jumpy steady patient",
          [0.139565667, 0.227222753, 0.133211579, 0.139565667, 0.227222753, 0.133211579],
          10.617578, 4.23601, 0.273032),
]  # fmt: skip

# How often Steady wins against three of each level.
STUDY = {"Jumpy": KNOWN[0].win_rates[0], "Steady": KNOWN[1].win_rates[0], "Patient": KNOWN[2].win_rates[0]}
