"""From OpenSpiel's `liars_dice` to our terms."""

from harness import DUDO, bid


def our_face(face):
    """Its six is wild and highest, as our ace is under `wild-high`."""
    return int(face) % 6 + 1


def our_move(position, action):
    words = position.action_to_string(0, action)
    return DUDO if words == "Liar" else bid(int(words[0]), our_face(words[2]))
