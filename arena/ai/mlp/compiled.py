"""The perceptron inside a kernel, with no call back to Python."""

from arena.ai.learning.network import Network, forward_to_scores, room_for_values
from arena.ai.mlp.matcher import CHOICES
from arena.ai.search.drivers import Context, context_record, new_context
from arena.ai.search.hand import ENERGY_WORTH, HAND, new_hand
from arena.engine.observation.encoding import encode_copy
from arena.engine.rules.legality import legal_uses
from arena.engine.state.records import BATTLE, Array, State
from arena.engine.state.tables import Tables
from arena.engine.state.vocabulary import BEHAVIOURS, MAX_LEGAL
from arena.engine.state.work import Work
from arena.jit.kernel import kernel


def new_player(network: Network) -> Array:
    # The floats come first, in whole blocks of 8, since the forward pass is slower off their alignment.
    layout = context_record(
        values=("f4", (room_for_values(network.sizes) + 7) // 8 * 8),
        parameters=("f4", network.parameters.shape),
        sizes=("i8", network.sizes.shape),
        scores=("f4", BEHAVIOURS),
        hand=HAND,
        choices=CHOICES,
        seen=(BATTLE, 1),
    )
    player = new_context(layout, ENERGY_WORTH)
    player["parameters"], player["sizes"] = network.parameters, network.sizes
    player["hand"] = new_hand(budget=MAX_LEGAL)
    return player


@kernel
def score_behaviours(player: Context, battle: State, tables: Tables, work: Work) -> None:
    """Fill `player.seen` and `player.scores` for the unit to act. `player.values` then starts with the inputs."""
    values = player.values[:]
    player.seen[0] = battle
    encode_copy(player.seen[0], tables, work, legal_uses(battle, tables), values)
    start = forward_to_scores(player.parameters[:], player.sizes[:], values)
    for behaviour in range(BEHAVIOURS):
        player.scores[behaviour] = values[start + behaviour]
