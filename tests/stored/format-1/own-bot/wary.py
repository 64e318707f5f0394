from limits import is_doubtful

from harness import DUDO, NarrowView, Param, bid, bot


@bot(doubt=Param(0.4))
def wary(view: NarrowView, doubt: float) -> int:
    if view.can_dudo and is_doubtful(view, doubt):
        return DUDO
    return bid(view.quantity + 1, view.face or 2)
