"""A bot that only tries not to die: it keeps away from enemies and the fire, hides, heals and never attacks.

arena match examples/runaway_bot.py tree
arena train team --goal last --agent examples/runaway_bot.py --out survivors.json
"""

import arena

FAR_ENOUGH = 7


class Runaway:
    def act(self, view: arena.View) -> arena.Action:
        me, pressure = view.me, view.pressure
        enemies = [cell for enemy in view.enemies if (cell := enemy.at or enemy.last_seen)]
        # It stands still until its next turn, so a ring that catches before then is as bad as one that burns.
        rings = pressure.rings + (pressure.ring_in is not None and pressure.ring_in < len(view.units))

        def safety(cell: tuple[int, int]) -> float:
            x, y = cell
            gaps = [min(FAR_ENOUGH, max(abs(x - far_x), abs(y - far_y))) for far_x, far_y in enemies] or [0]
            return min(gaps) + 0.1 * sum(gaps) - 5 * max(0, rings - min(x, y, 9 - x, 9 - y))

        def worth(action: arena.Action) -> float:
            if action.to:
                return safety(action.to) - safety(me.at) - 0.01
            if action.target is None or action.target // 3 != view.team:
                return 0.0 if action.type == "end_turn" else -1.0
            comfort = -0.01
            for fate in view.preview(action).forecasts:
                unit = view.units[fate.unit]
                if unit.team == view.team:
                    held = {effect.id for effect in unit.effects}
                    for effect in fate.gains.keys() - held:
                        comfort += 2 * view.rules.source["effects"][effect]["useClass"].get("defensive", 0)
                    comfort += fate.healing[0] / 500
            return comfort

        return max(view.legal_actions(), key=worth)
